// Symptom: The timer is right, and small inputs still all take the same time.
//
// Why: Every launch has a floor, and a card runs many thousands of threads at once. Until the input fills the
// card, more work only occupies more of it, in the same time. A rate from such a size describes the launch,
// not the kernel. Grow the input until the time grows with it, or put many small jobs in one launch.
#include <fmt/format.h>

#include "app/pitfalls/gpu/bench.hpp"
#include "app/support/units.hpp"

namespace photofinish::pitfalls {

Findings launch_overhead(OpenMachine& machine) {
  const Bench bench(machine);
  constexpr int most_rows = 1 << 22;
  const RowScaling kernel(most_rows);
  const auto time_ns = [&](int rows) { return bench.kernel_ns([&] { kernel.launch(rows, bench.stream); }); };
  const auto bandwidth = [&](int rows) {
    return divide(1e9 * rows * (2 * kernels::scaled_columns + 1) * sizeof(float), time_ns(rows));
  };
  // [wrong]
  const Estimate wrong = bandwidth(16);  // 256 threads
  // [end]
  // [right]
  const Estimate right = bandwidth(1 << 22);  // 67 million threads
  // [end]

  Findings findings{measured("16×16", wrong, "B/s"), measured("4194304×16", right, "B/s")};
  findings.details.push_back(
      measured("an empty kernel", bench.kernel_ns([&] { kernels::launch_empty(bench.stream); })));
  std::vector<double> times_ns;
  for (int rows = 16; rows <= most_rows; rows *= 8) {
    const std::uint64_t threads = std::uint64_t{kernels::scaled_columns} * rows;
    findings.details.push_back(measured(fmt::format("{} threads", format_count(threads)), time_ns(rows)));
    times_ns.push_back(findings.details.back().value);
  }
  findings.details.push_back({"threads that this card holds at once",
                              1.0 * bench.card.multiprocessors * bench.card.max_multiprocessor_threads});
  findings.signs = {
      {"64 times the threads take under 1.5 times as long", times_ns.at(2) < 1.5 * times_ns.at(0)}};
  return findings;
}

}  // namespace photofinish::pitfalls
