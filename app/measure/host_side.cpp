#include "app/measure/host_side.hpp"

#include <omp.h>

#include <algorithm>
#include <chrono>
#include <limits>
#include <thread>

#include "app/machine/host.hpp"
#include "app/record/statistics.hpp"
#include "cpu/probes.hpp"
#include "operators/shapes.hpp"

// Only LLVM's OpenMP runtime has this, so it is null under GCC's.
// NOLINTNEXTLINE(readability-redundant-declaration, readability-inconsistent-declaration-parameter-name)
extern "C" [[gnu::weak]] void kmp_set_blocktime(int milliseconds);

namespace photofinish {
namespace {

class HostTimer : public Timer {
 public:
  HostTimer(Rotation rotation, HostSide::Clock clock) : rotation_(std::move(rotation)), clock_(clock) {}

  [[nodiscard]] std::string_view name() const override { return "host-clock"; }
  [[nodiscard]] std::uint64_t max_batch() const override { return 1 << 20; }

  std::vector<double> time(std::span<const Batch> batches) override {
    std::vector<double> times_ns;
    times_ns.reserve(batches.size());
    for (const Batch batch : batches) {
      const double start = clock_();
      rotation_.run(batch);
      times_ns.push_back(clock_() - start);
    }
    return times_ns;
  }

 private:
  Rotation rotation_;
  HostSide::Clock clock_;
};

/// Enough for a millisecond or two, and fewer where that would take far longer, as in an instrumented build.
int fma_repeats() {
  constexpr double few = 20'000;
  double best_ns = std::numeric_limits<double>::max();
  for (int trial = 0; trial < 5; ++trial)
    best_ns = std::min(best_ns, wall_time_ns([] { cpu::saturate_fma(static_cast<int>(few), false); }));
  return static_cast<int>(std::clamp(few * 2.5e6 / best_ns, 500.0, 400'000.0));
}

Variant copier(const char* name, void (*copy)(ConstBytes, Bytes)) {
  return {{.name = name, .side = Processor::cpu}, [copy](const Setting&) {
            return Runner{[copy](const Operands& operands) { copy(operands.inputs[0], operands.output); }};
          }};
}

}  // namespace

HostSide::HostSide(std::size_t cache_bytes, Clock clock) : cache_bytes_(cache_bytes), clock_(clock) {
  // LLVM's idle threads spin for 200 ms, paused or not. This still spans the gap between calls.
  if (kmp_set_blocktime != nullptr) kmp_set_blocktime(1);
}

void quiet_idle_threads() {
  omp_pause_resource_all(omp_pause_soft);
  constexpr int patience = 200;
  for (int wait = 0; wait < patience && other_threads_running(); ++wait) {
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
}

std::size_t HostSide::available_bytes() const { return available_host_bytes() + arena_bytes_; }

Bytes HostSide::reserve(std::size_t bytes) {
  if (bytes > arena_bytes_) {
    constexpr std::size_t page = 4096;
    arena_.reset();
    arena_bytes_ = 0;
    arena_.reset(static_cast<std::byte*>(std::aligned_alloc(page, round_up(bytes, page))));
    if (!arena_) throw std::bad_alloc();
    arena_bytes_ = bytes;
  }
  return {arena_.get(), bytes};
}

void HostSide::copy(ConstBytes from, Bytes to) { cpu::copy_cached(from, to); }

void HostSide::fill(Bytes bytes, std::byte value) { std::ranges::fill(bytes, value); }

double HostSide::call_once(const Call& call, const Operands& operands) {
  const double start = clock_();
  call(operands);
  return clock_() - start;
}

std::unique_ptr<Timer> HostSide::make_timer(Rotation rotation) {
  return std::make_unique<HostTimer>(std::move(rotation), clock_);
}

void HostSide::begin_turn() {
  quiet_idle_threads();
  turn_wall_ns_ = wall_ns();
  turn_cpu_ns_ = process_cpu_ns();
}

void HostSide::end_turn(Turn& turn) {
  const double elapsed_ns = wall_ns() - turn_wall_ns_;
  quiet_idle_threads();  // A thread's CPU time is brought up to date when it stops running.
  turn.busy_threads = (process_cpu_ns() - turn_cpu_ns_) / elapsed_ns;
}

std::vector<Variant> HostSide::copiers() const {
  // A short copy is over before other threads would wake.
  return {copier("one-thread", [](ConstBytes from, Bytes to) { std::ranges::copy(from, to.begin()); }),
          copier("memcpy", cpu::copy_cached), copier("streaming-stores", cpu::copy_streaming)};
}

Peaks HostSide::measure_peaks() {
  constexpr int readings = 31;
  const int repeats = fma_repeats();
  constexpr Batch empty_calls{0, 20'000};
  HostTimer empty({[](const Operands&) {}, {Operands{}}}, wall_ns);
  // The best of several spells. Two threads that wake on one core may share it for a whole spell.
  const auto rate = [&](bool fp64) {
    Estimate best;
    for (int spell = 0; spell < 4; ++spell) {
      quiet_idle_threads();
      std::vector<double> rates;
      for (int reading = 0; reading < readings; ++reading) {
        double flops = 0;
        const double time_ns = wall_time_ns([&] { flops = cpu::saturate_fma(repeats, fp64); });
        rates.push_back(flops / time_ns * 1e9);
      }
      best = std::ranges::max(best, estimate_median(rates), {}, &Estimate::median);
    }
    return best;
  };
  Peaks peaks{.fma_flop_per_s = rate(false), .fp64_flop_per_s = rate(true)};
  std::vector<double> call_ns;
  quiet_idle_threads();
  for (const double time_ns : empty.time(std::vector(readings, empty_calls))) {
    call_ns.push_back(time_ns / empty_calls.calls);
  }
  peaks.empty_call_ns = estimate_median(call_ns);
  return peaks;
}

}  // namespace photofinish
