// Symptom: In a program with OpenMP threads, the same launch call takes a microsecond or so once, and tens of
// milliseconds another time.
//
// Why: Launches wait in a queue of fixed length. Once the host is that far ahead of the card, the next call
// blocks until there is room, and is billed for whatever kernel is running. Threads that share a stream also
// wait for each other. The time of a launch call is never the time of its kernel; to see what the call itself
// costs, empty the queue first.
#include <algorithm>

#include "app/pitfalls/gpu/bench.hpp"

namespace photofinish::pitfalls {
namespace {

constexpr int flood_size = 5000;
constexpr std::uint64_t long_kernel_ns = 58'000'000;

struct Flood {
  double longest_ns;
  double typical_ns;
  double calls_before_longest;
};

/// Queues one long kernel, and behind it more short ones than the queue holds.
Flood flood(int threads, cudaStream_t stream, int device) {
  std::vector<double> call_ns(flood_size);
  int failures = 0;
  kernels::spin(long_kernel_ns, nullptr, stream);
#pragma omp parallel num_threads(threads) reduction(+ : failures)
  {
    failures += cudaSetDevice(device) == cudaSuccess ? 0 : 1;
#pragma omp for
    // [wrong]
    for (int i = 0; i < flood_size; ++i) {
      call_ns[i] = wall_time_ns([&] { kernels::launch_empty(stream); });
    }
    // [end]
    failures += cudaGetLastError() == cudaSuccess ? 0 : 1;
  }
  gpu::finish(stream);
  if (failures > 0) throw std::runtime_error("a thread could not launch");
  const auto longest = std::ranges::max_element(call_ns);
  return {*longest, median(call_ns), static_cast<double>(longest - call_ns.begin())};
}

}  // namespace

Findings launch_queue(OpenMachine& machine) {
  const Bench bench(machine);
  cudaStream_t stream = bench.stream;
  kernels::launch_empty(stream);  // Loading it later would wait for the long kernel.
  std::map<int, std::vector<Flood>> floods;
  for (const int threads : {1, 4}) {
    for (int i = 0; i < 7; ++i) floods[threads].push_back(flood(threads, stream, bench.card.device));
  }
  const auto over = [&](int threads, double Flood::* figure) {
    std::vector<double> values;
    for (const Flood& each : floods[threads]) values.push_back(each.*figure);
    return estimate_median(values);
  };
  const Estimate right = sample([&] {
    // [right]
    check(cudaStreamSynchronize(stream));
    return wall_time_ns([&] { kernels::launch_empty(stream); });
    // [end]
  });
  return {measured("the slowest of 5,000 calls behind a 58 ms kernel", over(1, &Flood::longest_ns)),
          measured("a call with the queue empty", right),
          {{"launches queued before the slowest", over(1, &Flood::calls_before_longest).median},
           measured("1 thread: typical call", over(1, &Flood::typical_ns)),
           measured("1 thread: slowest call", over(1, &Flood::longest_ns)),
           measured("4 threads: typical call", over(4, &Flood::typical_ns)),
           measured("4 threads: slowest call", over(4, &Flood::longest_ns))}};
}

}  // namespace photofinish::pitfalls
