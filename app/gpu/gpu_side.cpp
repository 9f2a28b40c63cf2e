#include "app/gpu/gpu_side.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "app/gpu/launches.hpp"
#include "app/gpu/timers.hpp"
#include "app/gpu/transfers.hpp"
#include "app/record/statistics.hpp"
#include "app/support/clock.hpp"
#include "app/support/errors.hpp"

namespace photofinish::gpu {

GpuSide::GpuSide(GpuInfo info, CodePath path)
    : info_(std::move(info)), path_(path), timer_overhead_ns_(measure_graph_overhead_ns(stream())) {}

std::size_t GpuSide::available_bytes() const {
  std::size_t free = 0;
  std::size_t total = 0;
  // A card that a fault has taken down has no memory to give, and its variants then fail one by one.
  if (cudaMemGetInfo(&free, &total) != cudaSuccess) return 0;
  return free + arena_.size();
}

Bytes GpuSide::reserve(std::size_t bytes) {
  // With margins, so that a stray read which was harmless in a kernel's trial cannot fault in the race.
  if (bytes + 2 * stray_reach_bytes > arena_.size()) {
    arena_ = {};
    arena_ = DeviceBuffer<std::byte>(bytes + 2 * stray_reach_bytes);
  }
  return arena_.span().subspan(stray_reach_bytes, bytes);
}

void GpuSide::copy(ConstBytes from, Bytes to) {
  copy_async(from, to.data(), stream());
  finish(stream());
}

void GpuSide::fill(Bytes bytes, std::byte value) {
  check(cudaMemsetAsync(bytes.data(), static_cast<int>(value), bytes.size(), stream()));
}

Bytes GpuSide::staging(std::size_t bytes) {
  if (bytes > staging_.size()) {
    staging_ = std::vector<std::byte>();
    staging_.resize(bytes);
  }
  return Bytes(staging_).first(bytes);
}

void GpuSide::write_through_host(Bytes bytes, const std::function<void(Bytes)>& write) {
  const Bytes host = staging(bytes.size());
  write(host);
  copy(host, bytes);
}

ConstBytes GpuSide::view_on_host(ConstBytes bytes) {
  const Bytes host = staging(bytes.size());
  copy(bytes, host);
  return host;
}

Setting GpuSide::setting(std::optional<Block> block) const {
  const Setting result{.block = block.value_or(Block{}), .stream = stream(), .path = path_};
  const std::int64_t threads = std::int64_t{result.block.x} * result.block.y;
  if (threads > info_.max_block_threads) {
    throw Unavailable(fmt::format("{} threads, the limit is {}", threads, info_.max_block_threads));
  }
  return result;
}

double GpuSide::call_once(const Call& call, const Operands& operands) {
  finish(stream());
  return wall_time_ns([&] {
    call(operands);
    finish(stream());
  });
}

std::unique_ptr<Timer> GpuSide::make_timer(Rotation rotation) {
  return make_best_timer(rotation, stream(), timer_overhead_ns_);
}

std::unique_ptr<Transfers> GpuSide::make_transfers(const Job& job, HostMemory memory) {
  return gpu::make_transfers(job, memory, stream());
}

std::vector<Launch> GpuSide::launches(const Call& call, const Operands& operands) {
  return launches_of(stream(), [&] { call(operands); });
}

kernels::SpinReading GpuSide::watch_clocks(std::uint64_t duration_ns) {
  kernels::spin(duration_ns, reading_.data(), stream());
  finish(stream());
  return *reading_.data();
}

bool GpuSide::warm_up() {
  // Processes take turns on a card in slices of a millisecond or two, so this long a watch sees another's.
  constexpr std::uint64_t watch_ns = 3'000'000;
  constexpr std::uint64_t telling_gap_ns = 100'000;
  const bool shared = watch_clocks(watch_ns).longest_gap_ns > telling_gap_ns;
  kernels::saturate_fma(1000, sink_.data(), stream());
  finish(stream());
  return shared;
}

void GpuSide::end_turn(Turn& turn) {
  const kernels::SpinReading reading = watch_clocks(100'000);
  turn.sm_clock_mhz =
      std::round(1e3 * static_cast<double>(reading.cycles) / static_cast<double>(reading.elapsed_ns));
}

std::vector<Variant> GpuSide::copiers() const {
  const auto copier = [](const char* name, void (*enqueue)(const Operands&, Stream)) {
    return Variant{{.name = name, .side = Processor::gpu}, [enqueue](const Setting& setting) {
                     return Runner{[=](const Operands& operands) { enqueue(operands, setting.stream); }};
                   }};
  };
  return {copier("cudaMemcpy",
                 [](const Operands& o, Stream stream) { copy_async(o.inputs[0], o.output.data(), stream); }),
          copier("copy-kernel", [](const Operands& o, Stream stream) {
            kernels::copy_bytes(o.inputs[0].data(), o.output.data(), o.output.size(), stream);
          })};
}

Estimate GpuSide::time_per_call(const std::function<void()>& enqueue, std::uint64_t batch) {
  constexpr std::size_t readings = 21;
  const std::unique_ptr<Timer> timer = make_timer({[&](const Operands&) { enqueue(); }, {Operands{}}});
  std::vector<double> times_ns = timer->time(std::vector(readings, Batch{0, batch}));
  for (double& time_ns : times_ns) time_ns /= static_cast<double>(batch);
  return estimate_median(times_ns);
}

Peaks GpuSide::measure_peaks() {
  warm_up();
  const auto rate = [&](const std::function<double()>& saturate) {
    double flops = 0;
    const Estimate time_ns = time_per_call([&] { flops = saturate(); }, 1);
    return divide(flops * 1e9, time_ns);
  };
  float* sink = sink_.data();
  const Estimate empty_ns = time_per_call([&] { kernels::launch_empty(stream()); }, 512);
  // Most cards are many times slower in fp64, so those probes are short.
  return {
      .fma_flop_per_s = rate([&] { return kernels::saturate_fma<float>(500, sink, stream()); }),
      .tensor_flop_per_s = rate([&] { return kernels::saturate_tensor_cores(500, path_, sink, stream()); }),
      .empty_call_ns = empty_ns,
      .fp64_flop_per_s = std::max(
          rate([&] { return kernels::saturate_fma<double>(50, sink, stream()); }),
          rate([&] { return kernels::saturate_fp64_tensor_cores(500, path_, sink, stream()); }),
          [](const Estimate& first, const Estimate& second) { return first.median < second.median; })};
}

}  // namespace photofinish::gpu
