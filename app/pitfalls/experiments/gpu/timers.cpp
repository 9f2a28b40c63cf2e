// Symptom: Every timer gives another time for the same kernel, some a thousand times apart.
//
// Why: The kernel here watches the card's clock for a known time. A host timer adds the launch and the wait.
// Events add less, and less again behind a gate, which lets the host queue everything first. A graph of many
// launches spreads what is left. clock64() counts one multiprocessor's cycles, misses the launch, and needs
// the clock's real rate. Mind the units too: events give milliseconds, and most host clocks microseconds or
// nanoseconds.
#include <fmt/format.h>

#include <algorithm>

#include "app/machine/gpu/timers.hpp"
#include "app/pitfalls/gpu/bench.hpp"
#include "app/support/units.hpp"

namespace photofinish::pitfalls {
namespace {

using Reading = std::function<double()>;

struct Method {
  const char* name;
  double unit_ns;
  std::function<Reading(std::uint64_t duration_ns)> prepare;
};

std::vector<Method> methods(const Bench& bench, kernels::SpinReading* inside) {
  cudaStream_t stream = bench.stream;
  const auto unsynchronised = [=](std::uint64_t ns) -> Reading {
    return [=] {
      gpu::finish(stream);
      return wall_time_ns([&] { kernels::spin(ns, nullptr, stream); });
    };
  };
  const auto synchronised = [=](std::uint64_t ns) -> Reading {
    return [=] {
      // [wrong]
      const double start = wall_ns();
      kernels::spin(ns, nullptr, stream);
      check(cudaStreamSynchronize(stream));
      return wall_ns() - start;
      // [end]
    };
  };
  const auto between_events = [=](std::uint64_t ns) -> Reading {
    return [=, events = std::make_shared<Stopwatch>()] {
      check(cudaEventRecord(events->start, stream));
      kernels::spin(ns, nullptr, stream);
      check(cudaEventRecord(events->stop, stream));
      return events->elapsed_ns();
    };
  };
  const auto gated = [=](std::uint64_t ns) -> Reading {
    const std::shared_ptr<Timer> timer =
        gpu::make_gated_timer({[=](const Call&) { kernels::spin(ns, nullptr, stream); }}, stream);
    return [=] { return timer->time(std::array{Batch{0, 1}}).front(); };
  };
  const auto replayed = [=](std::uint64_t ns) -> Reading {
    const int launches = ns < 1'000'000 ? 100 : 2;
    // [right]
    const gpu::Graph graph = gpu::capture(stream, [&] {
      for (int i = 0; i < launches; ++i) kernels::spin(ns, nullptr, stream);
    });
    // [end]
    return [=, replay = std::make_shared<gpu::Replay>(gpu::instantiate(graph, stream)),
            events = std::make_shared<Stopwatch>()] {
      // [right]
      check(cudaEventRecord(events->start, stream));
      check(cudaGraphLaunch(replay->get(), stream));
      check(cudaEventRecord(events->stop, stream));
      return events->elapsed_ns() / launches;
      // [end]
    };
  };
  const double cycle_ns = 1e3 / bench.card.max_sm_clock_mhz;
  const auto counted = [=](std::uint64_t ns) -> Reading {
    return [=] {
      kernels::spin(ns, inside, stream);
      gpu::finish(stream);
      return static_cast<double>(inside->cycles) * cycle_ns;
    };
  };
  return {{"host clock, no sync", 1, unsynchronised},
          {"host clock, sync", 1, synchronised},
          {"events", 1e6, between_events},
          {"gated events", 1e6, gated},
          {"graph replay", 1e6, replayed},
          {"clock64 at the rated clock", cycle_ns, counted}};
}

/// The smallest step between any two readings that differ.
double resolution_ns(const Reading& read) {
  std::vector<double> values(200);
  std::ranges::generate(values, read);
  std::ranges::sort(values);
  double step = values.back();
  for (std::size_t i = 1; i < values.size(); ++i) {
    if (values[i] - values[i - 1] > 0.01) step = std::min(step, values[i] - values[i - 1]);
  }
  return step;
}

}  // namespace

Findings timers(OpenMachine& machine) {
  const Bench bench(machine);
  const gpu::PinnedBuffer<kernels::SpinReading> inside(1);
  kernels::spin(0, nullptr, bench.stream);  // A kernel that is loaded behind a gate would wait for the gate.
  Findings findings;
  std::vector<Measurement> properties;
  for (const Method& method : methods(bench, inside.data())) {
    const auto label = [&](std::string_view column) { return fmt::format("{}: {}", method.name, column); };
    double worst_error = 0;
    for (const double known_ns : {2e3, 1e4, 1e5, 1e6, 1e7}) {
      const Estimate reading = sample(method.prepare(static_cast<std::uint64_t>(known_ns)), 9);
      findings.details.push_back(measured(label(format_time(known_ns)), reading));
      worst_error = std::max(worst_error, std::abs(reading.median / known_ns - 1));
    }
    properties.push_back({label("unit"), method.unit_ns, "ns"});
    properties.push_back({label("resolution"), resolution_ns(method.prepare(2000)), "ns"});
    properties.push_back(measured(label("overhead"), sample(method.prepare(0))));
    properties.push_back({label("worst error"), 100 * worst_error, "%"});
  }
  const auto at_2_us = [&](const std::string& name) {
    return std::ranges::find(findings.details, name + ": " + format_time(2e3), &Measurement::label)
        ->estimate();
  };
  findings.wrong = measured("a 2 µs kernel by the host's clock", at_2_us("host clock, sync"));
  findings.right = measured("by events around a graph", at_2_us("graph replay"));
  findings.details.insert(findings.details.end(), properties.begin(), properties.end());
  findings.details.push_back(
      {"the host clock's figure in µs, read as ms", 1000 * findings.wrong.value, "ns"});
  return findings;
}

}  // namespace photofinish::pitfalls
