// Symptom: A 16×16 matrix takes as long as one of 16384×16, and so does any other size.
//
// Why: A launch only puts the kernel in a queue, and returns. A host timer that stops there has timed the
// queueing, which costs the same for any amount of work. Wait for the stream before stopping the clock. The
// two small sizes then still take about the same time, for the reason that launch-overhead shows.
#include <fmt/format.h>

#include "app/pitfalls/gpu/bench.hpp"

namespace photofinish::pitfalls {

Findings no_sync(OpenMachine& machine) {
  const Bench bench(machine);
  cudaStream_t stream = bench.stream;
  constexpr int most_rows = 1 << 22;
  const RowScaling kernel(most_rows);
  Findings findings;
  for (const int rows : {16, 16384, most_rows}) {
    const Estimate wrong = sample([&] {
      gpu::finish(stream);
      // [wrong]
      const double start = wall_ns();
      kernel.launch(rows, stream);
      return wall_ns() - start;
      // [end]
    });
    const Estimate right = sample([&] {
      gpu::finish(stream);
      // [right]
      const double start = wall_ns();
      kernel.launch(rows, stream);
      check(cudaStreamSynchronize(stream));
      return wall_ns() - start;
      // [end]
    });
    findings.details.push_back(measured(fmt::format("{}×16: without waiting", rows), wrong));
    findings.details.push_back(measured(fmt::format("{}×16: waiting", rows), right));
    findings.wrong = measured(fmt::format("{}×16, without waiting", rows), wrong);
    findings.right = measured(fmt::format("{}×16, waiting", rows), right);
  }
  return findings;
}

}  // namespace photofinish::pitfalls
