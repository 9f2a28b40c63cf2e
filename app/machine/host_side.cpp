#include "app/machine/host_side.hpp"

#include <omp.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <limits>
#include <random>
#include <thread>

#include "app/machine/host.hpp"
#include "app/record/statistics.hpp"
#include "cpu/matmul/bf16.hpp"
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

  [[nodiscard]] TimerKind kind() const override { return TimerKind::host_clock; }
  [[nodiscard]] std::uint64_t max_batch() const override { return rotation_.longest_batch(1 << 20); }

  std::vector<double> time(std::span<const Batch> batches) override {
    std::vector<double> times_ns;
    times_ns.reserve(batches.size());
    for (const Batch batch : batches) {
      if (rotation_.restore) rotation_.restore(batch);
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

/// Enough for half a millisecond, and fewer where that would take far longer, as in an instrumented build.
int fma_repeats() {
  constexpr double few = 20'000;
  double best_ns = std::numeric_limits<double>::max();
  for (int trial = 0; trial < 5; ++trial)
    best_ns = std::min(
        best_ns, wall_time_ns([] { cpu::saturate_fma(static_cast<int>(few), false, cpu::Threads::one); }));
  return static_cast<int>(std::clamp(few * 0.5e6 / best_ns, 200.0, 400'000.0));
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

std::shared_ptr<void> HostSide::set_aside() {
  arena_bytes_ = 0;
  return std::move(arena_);
}

void HostSide::copy(ConstBytes from, Bytes to) { cpu::copy_cached(from, to); }

void HostSide::fill(Bytes bytes, std::byte value) { fill_bytes(bytes, value); }

void HostSide::replicate(ConstBytes from, std::byte* first, std::size_t stride, std::size_t copies) {
  for (std::size_t i = 0; i < copies; ++i) copy(from, {first + i * stride, from.size()});
}

double HostSide::call_once(const Function& function, const Call& call) {
  const double start = clock_();
  function(call);
  return clock_() - start;
}

std::unique_ptr<Timer> HostSide::make_timer(Rotation rotation, Capture /*capture*/) {
  return std::make_unique<HostTimer>(std::move(rotation), clock_);
}

void HostSide::move_threads(std::uint64_t seed) {
  std::vector<int> cores = allowed_cores();
  std::ranges::shuffle(cores, std::mt19937_64(seed));
  if (cores.empty() || omp_get_proc_bind() != omp_proc_bind_false) return;
#pragma omp parallel
  hop_to_core(cores[omp_get_thread_num() % cores.size()]);
}

void HostSide::move_pages(Bytes bytes) {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(bytes.data()) % page;
  if (bytes.size() < skipped + page) return;
  const Bytes pages = bytes.subspan(skipped, (bytes.size() - skipped) / page * page);
  // The copy is made first, so that Linux has to take other pages for it, and then takes the place of the old
  // ones.
  void* fresh = mmap(nullptr, pages.size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (fresh == MAP_FAILED) return;
  cpu::copy_cached(pages, {static_cast<std::byte*>(fresh), pages.size()});
  if (mremap(fresh, pages.size(), pages.size(), MREMAP_MAYMOVE | MREMAP_FIXED, pages.data()) == MAP_FAILED)
    throw std::bad_alloc();
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): it uses this side's threads
std::vector<double> HostSide::time_yardstick(double long_enough_ns) {
  constexpr int repeats = 30'000;  // Saved runs are compared by it, so it must never change.
  cpu::saturate_fma(repeats);      // Wakes the threads.
  std::vector<double> readings;
  const double end_ns = wall_ns() + long_enough_ns;
  while (readings.empty() || wall_ns() < end_ns) {
    const double start_ns = wall_ns();
#pragma omp parallel
    cpu::saturate_fma(repeats, false, cpu::Threads::one);
    readings.push_back(wall_ns() - start_ns);
  }
  return readings;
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

std::vector<Copier> HostSide::copiers() const {
  // A short copy is over before other threads would wake.
  return {{"one-thread", [](ConstBytes from, Bytes to, Stream) { copy_bytes(from, to); }},
          {"memcpy", [](ConstBytes from, Bytes to, Stream) { cpu::copy_cached(from, to); }},
          {"streaming-stores", [](ConstBytes from, Bytes to, Stream) { cpu::copy_streaming(from, to); }}};
}

Peaks HostSide::measure_peaks() {
  constexpr int readings = 10;
  const int repeats = fma_repeats();
  constexpr Batch empty_calls{0, 20'000};
  HostTimer empty({[](const Call&) {}}, wall_ns);
  // A peak is what the cores do when nothing gets in their way. All at once, they would go at the pace of the
  // one with the busiest neighbour, so it is the best that one core is seen to do, times the cores that are
  // used.
  const int cores = std::min({omp_get_max_threads(), allowed_threads(), physical_cores()});
  const std::vector<int>& allowed = allowed_cores();
  const auto rate = [&](const auto& saturate) {
    constexpr int spells = 16;
    std::vector<double> rates;
    for (int spell = 0; spell < spells; ++spell) {
      if (!allowed.empty())
        hop_to_core(allowed[spell * std::max<std::size_t>(allowed.size() / spells, 1) % allowed.size()]);
      for (int reading = 0; reading < readings; ++reading) {
        double flops = 0;
        const double time_ns = wall_time_ns([&] { flops = saturate(); });
        rates.push_back(cores * flops / time_ns * 1e9);
      }
    }
    std::ranges::sort(rates, std::greater());
    rates.resize(fewest_for_interval);
    return estimate_median(rates);
  };
  Peaks peaks{.fma_flop_per_s = rate([&] { return cpu::saturate_fma(repeats, false, cpu::Threads::one); }),
              .fp64_flop_per_s = rate([&] { return cpu::saturate_fma(repeats, true, cpu::Threads::one); })};
  if (cpu::bf16_unit() != cpu::Bf16Unit::none)  // In readings a fifth as long.
    peaks.tensor_flop_per_s = rate([&] { return cpu::saturate_bf16(repeats / 50); });
  std::vector<double> call_ns;
  for (const double time_ns : empty.time(std::vector(readings, empty_calls))) {
    call_ns.push_back(time_ns / empty_calls.calls);
  }
  peaks.empty_call_ns = estimate_median(call_ns);
  return peaks;
}

}  // namespace photofinish
