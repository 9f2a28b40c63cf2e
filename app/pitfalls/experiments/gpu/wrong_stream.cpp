// Symptom: Events say that a millisecond's kernel takes a few microseconds.
//
// Why: An event marks a place in one stream. If the kernel runs in another, which does not wait for the
// default one, both events pass at once. Record them in the kernel's own stream.
#include "app/pitfalls/gpu/bench.hpp"

namespace photofinish::pitfalls {

Findings wrong_stream(OpenMachine& /*machine*/) {
  const gpu::OwnedStream owned = gpu::make_stream(cudaStreamNonBlocking);
  cudaStream_t stream = owned.get();
  const Stopwatch events;
  const Estimate wrong = sample([&] {
    gpu::finish(stream);
    // [wrong]
    check(cudaEventRecord(events.start));
    kernels::spin(1'000'000, nullptr, stream);
    check(cudaEventRecord(events.stop));
    // [end]
    return events.elapsed_ns();
  });
  const Estimate right = sample([&] {
    gpu::finish(stream);
    // [right]
    check(cudaEventRecord(events.start, stream));
    kernels::spin(1'000'000, nullptr, stream);
    check(cudaEventRecord(events.stop, stream));
    // [end]
    return events.elapsed_ns();
  });
  return {measured("a 1 ms kernel, events in the default stream", wrong),
          measured("events in its own stream", right)};
}

}  // namespace photofinish::pitfalls
