// Symptom: The timings make sense under a profiler or with CUDA_LAUNCH_BLOCKING=1, and nowhere else.
//
// Why: Both make each launch wait for its kernel, which happens to mend a timer that does not wait. The host
// can then no longer work ahead of the card, so a run of short kernels slows down. Mend the timer, and keep
// the setting for debugging.
#include "app/pitfalls/gpu/bench.hpp"

namespace photofinish::pitfalls {

std::vector<double> time_launches(int device) {
  check(cudaSetDevice(device));
  const gpu::OwnedStream owned = gpu::make_stream();
  cudaStream_t stream = owned.get();
  const Product product(1000);
  const Stopwatch events;
  const Estimate by_host = sample([&] {
    gpu::finish(stream);
    // [wrong]
    const double start = wall_ns();
    product.launch(stream);
    return wall_ns() - start;
    // [end]
  });
  const Estimate by_events = sample([&] {
    // [right]
    check(cudaEventRecord(events.start, stream));
    product.launch(stream);
    check(cudaEventRecord(events.stop, stream));
    return events.elapsed_ns();
    // [end]
  });
  constexpr int launches = 500;
  const Estimate rate = divide(launches * 1e9, sample([&] {
                                 const double start = wall_ns();
                                 for (int i = 0; i < launches; ++i) kernels::spin(2000, nullptr, stream);
                                 gpu::finish(stream);
                                 return wall_ns() - start;
                               }));
  std::vector<double> numbers;
  for (const Estimate& each : {by_host, by_events, rate})
    numbers.insert(numbers.end(), {each.median, each.ci95[0], each.ci95[1]});
  return numbers;
}

Findings launch_blocking(OpenMachine& machine) {
  const int device = Bench(machine).card.device;
  const auto read = [&](const std::string& name, const char* setting) {
    const std::vector<double> n =
        in_fresh_process("time-launches", device, {{"CUDA_LAUNCH_BLOCKING", setting}});
    const auto nth = [&](std::size_t i) { return Estimate{n.at(3 * i), {n.at(3 * i + 1), n.at(3 * i + 2)}}; };
    return std::array{measured(name + ": host timer", nth(0)), measured(name + ": events", nth(1)),
                      measured(name + ": 2 µs kernels a second", nth(2), "")};
  };
  const auto plain = read("plain", "0");
  const auto blocking = read("blocking", "1");
  return {.wrong = measured("1000×1000 product, host timer", plain[0].estimate()),
          .right = measured("events", plain[1].estimate()),
          .details = {plain[0], plain[1], plain[2], blocking[0], blocking[1], blocking[2]},
          .gaps = {{plain[2], blocking[2], 1.3}},
          .signs = {{"with blocking, the host timer is within 20% of the events",
                     std::abs(blocking[0].value / plain[1].value - 1) < 0.2}}};
}

}  // namespace photofinish::pitfalls
