#include "app/machine/gpu/gpu_side.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "app/machine/gpu/cublas.hpp"
#include "app/machine/gpu/launches.hpp"
#include "app/machine/gpu/timers.hpp"
#include "app/machine/gpu/transfers.hpp"
#include "app/record/statistics.hpp"
#include "app/support/clock.hpp"
#include "photofinish/errors.hpp"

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
  // With margins, so that a stray read which was harmless in a variant's first calls cannot fault later.
  if (bytes + 2 * stray_reach_bytes > arena_.size()) {
    arena_ = {};
    arena_ = DeviceBuffer<std::byte>(bytes + 2 * stray_reach_bytes);
  }
  return arena_.span().subspan(stray_reach_bytes, bytes);
}

std::shared_ptr<void> GpuSide::set_aside() {
  return std::make_shared<DeviceBuffer<std::byte>>(std::exchange(arena_, {}));
}

void GpuSide::copy(ConstBytes from, Bytes to) {
  copy_async(from, to.data(), stream());
  finish(stream());
}

void GpuSide::fill(Bytes bytes, std::byte value) {
  check(cudaMemsetAsync(bytes.data(), static_cast<int>(value), bytes.size(), stream()));
}

void GpuSide::replicate(ConstBytes from, std::byte* first, std::size_t stride, std::size_t copies) {
  kernels::replicate(from.data(), from.size(), first, stride, static_cast<int>(copies), stream());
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

Target GpuSide::target(std::optional<Block> block) const {
  const Target result{stream(), block.value_or(Block{}), compute_capability_, path_};
  const std::int64_t threads = std::int64_t{result.block.x} * result.block.y;
  if (threads > info_.max_block_threads) {
    throw Unavailable(fmt::format("{} threads, the limit is {}", threads, info_.max_block_threads));
  }
  return result;
}

double GpuSide::call_once(const Function& function, const Call& call) {
  finish(stream());
  return wall_time_ns([&] {
    function(call);
    wait();
  });
}

std::unique_ptr<Timer> GpuSide::make_timer(Rotation rotation, Capture capture) {
  // From the most exact to the one that can time anything. Each refuses a call that it cannot.
  try {
    if (capture == Capture::allowed) return make_graph_timer(rotation, stream(), timer_overhead_ns_);
  } catch (const std::exception&) {
    wait();
  }
  try {
    return make_gated_timer(rotation, stream());
  } catch (const GateTimeout&) {
    return make_waiting_timer(rotation);
  }
}

std::unique_ptr<Timer> GpuSide::make_waiting_timer(const Rotation& rotation) {
  Rotation waiting = rotation;
  waiting.function = [this, function = rotation.function](const Call& call) {
    function(call);
    wait();  // It may have work in other streams too.
  };
  return make_event_timer(std::move(waiting), stream());
}

std::unique_ptr<Timer> GpuSide::make_unwaited_timer(const Rotation& rotation) {
  return make_event_timer(rotation, stream());
}

std::unique_ptr<Timer> GpuSide::make_host_timer(const Rotation& rotation) {
  return make_launch_timer(rotation, stream());
}

double GpuSide::empty_launch_ns() {
  constexpr Batch batch{0, 8};
  constexpr std::size_t readings = 9;
  const std::unique_ptr<Timer> timer =
      make_host_timer({[&](const Call&) { kernels::launch_empty(stream()); }});
  return median(timer->time(std::vector(readings, batch))) / batch.calls;
}

std::unique_ptr<Transfers> GpuSide::make_transfers(std::span<const Transfer> buffers, HostMemory memory,
                                                   std::size_t rotation_bytes) {
  return gpu::make_transfers(buffers, memory, rotation_bytes, stream());
}

std::vector<Launch> GpuSide::launches(const Function& function, const Call& call) {
  try {
    return launches_of(stream(), [&] { function(call); });
  } catch (const std::exception&) {
    wait();
    return {};
  }
}

void GpuSide::hold(double duration_ns) {
  kernels::spin(static_cast<std::uint64_t>(duration_ns), nullptr, stream());
}

void GpuSide::wait() {
  finish(stream());
  check(cudaDeviceSynchronize());
}

std::optional<std::string> GpuSide::fault() {
  static_cast<void>(cudaDeviceSynchronize());
  static_cast<void>(cudaGetLastError());  // Any lesser error is cleared by this.
  const cudaError_t status = cudaDeviceSynchronize();
  return status == cudaSuccess ? std::nullopt : std::optional(describe(status));
}

kernels::SpinReading GpuSide::watch_clocks(std::uint64_t duration_ns) {
  kernels::spin(duration_ns, reading_.data(), stream());
  finish(stream());
  return *reading_.data();
}

void GpuSide::warm_up() {
  constexpr double short_pause_ns = 20e6;  // The clocks stay up for far longer.
  if (wall_ns() - last_busy_ns_ < short_pause_ns) return;
  hold(3e6);
  kernels::saturate_fma(1000, sink_.data(), stream());
  finish(stream());
  last_busy_ns_ = wall_ns();
}

void GpuSide::move_blocks(std::uint64_t seed) {
  kernels::deal_at_random(static_cast<std::uint32_t>(seed), stream());
  finish(stream());
}

void GpuSide::begin_watch() {
  // Processes take turns on a card in slices of a millisecond or two, so this long a watch sees another's.
  constexpr std::uint64_t watch_ns = 3'000'000;
  kernels::spin(watch_ns, reading_.data(), stream());
}

bool GpuSide::end_watch() {
  constexpr std::uint64_t telling_gap_ns = 100'000;
  finish(stream());
  return reading_.data()->longest_gap_ns > telling_gap_ns;
}

void GpuSide::end_turn(Turn& turn) {
  const kernels::SpinReading reading = watch_clocks(100'000);
  last_busy_ns_ = wall_ns();
  turn.sm_clock_mhz =
      std::round(1e3 * static_cast<double>(reading.cycles) / static_cast<double>(reading.elapsed_ns));
}

std::vector<Copier> GpuSide::copiers() const {
  return {
      {"cudaMemcpy", [](ConstBytes from, Bytes to, Stream stream) { copy_async(from, to.data(), stream); }},
      {"copy-kernel", [](ConstBytes from, Bytes to, Stream stream) {
         kernels::copy_bytes(from.data(), to.data(), to.size(), stream);
       }}};
}

Estimate GpuSide::time_per_call(const std::function<void()>& enqueue, std::uint64_t batch) {
  constexpr std::size_t readings = 21;
  const std::unique_ptr<Timer> timer = make_timer({[&](const Call&) { enqueue(); }}, Capture::allowed);
  std::vector<double> times_ns = timer->time(std::vector(readings, Batch{0, batch}));
  for (double& time_ns : times_ns) time_ns /= static_cast<double>(batch);
  return estimate_median(times_ns);
}

Estimate GpuSide::rate(const std::function<double()>& saturate) {
  double flops = 0;
  const Estimate time_ns = time_per_call([&] { flops = saturate(); }, 1);
  return divide(flops * 1e9, time_ns);
}

std::optional<Estimate> GpuSide::tensor_peak() {
  if (compute_capability_ < 70) return std::nullopt;
  const Estimate own =
      rate([&] { return kernels::saturate_tensor_cores(500, path_, sink_.data(), stream()); });
  if (path_.hopper_instructions) return own;
  // Volta, Blackwell, and any card that is newer than the build have instructions that only cuBLAS knows.
  constexpr int side = 4096;
  constexpr std::size_t matrix_bytes = sizeof(std::uint16_t) * side * side;
  const Bytes zeros = reserve(2 * matrix_bytes);
  fill(zeros, {});
  const Cublas cublas(stream());
  const Estimate library = rate([&] {
    cublas.square_halves(zeros.data(), &zeros[matrix_bytes], side);
    return MatmulShape{side, side, side}.flops();
  });
  return std::ranges::max(own, library, {}, &Estimate::median);
}

Peaks GpuSide::measure_peaks() {
  warm_up();
  float* sink = sink_.data();
  const Estimate empty_ns = time_per_call([&] { kernels::launch_empty(stream()); }, 512);
  // Most cards are many times slower in fp64, so those probes are short.
  return {.fma_flop_per_s = rate([&] { return kernels::saturate_fma<float>(500, sink, stream()); }),
          .tensor_flop_per_s = tensor_peak(),
          .empty_call_ns = empty_ns,
          .fp64_flop_per_s = std::max(
              rate([&] { return kernels::saturate_fma<double>(50, sink, stream()); }),
              rate([&] { return kernels::saturate_fp64_tensor_cores(500, path_, sink, stream()); }),
              [](const Estimate& first, const Estimate& second) { return first.median < second.median; })};
}

}  // namespace photofinish::gpu
