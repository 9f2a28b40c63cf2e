// The GPU's side of the race. All its work goes through one stream.
#pragma once

#include "app/machine/card_side.hpp"
#include "app/machine/gpu/cuda.hpp"
#include "kernels/probes/probes.hpp"

namespace photofinish::gpu {

class GpuSide : public CardSide {
 public:
  GpuSide(GpuInfo info, CodePath path);

  [[nodiscard]] double timer_overhead_ns() const { return timer_overhead_ns_; }

  [[nodiscard]] std::size_t cache_bytes() const override { return info_.cache_bytes; }

  [[nodiscard]] std::size_t available_bytes() const override;
  Bytes reserve(std::size_t bytes) override;
  std::shared_ptr<void> set_aside() override;
  void copy(ConstBytes from, Bytes to) override;
  void fill(Bytes bytes, std::byte value) override;
  void replicate(ConstBytes from, std::byte* first, std::size_t stride, std::size_t copies) override;
  void write_through_host(Bytes bytes, const std::function<void(Bytes)>& write) override;
  ConstBytes view_on_host(ConstBytes bytes) override;

  [[nodiscard]] Target target(std::optional<Block> block) const override;
  double call_once(const Function& function, const Call& call) override;
  std::unique_ptr<Timer> make_timer(Rotation rotation, Capture capture) override;
  std::unique_ptr<Transfers> make_transfers(std::span<const Transfer> buffers, HostMemory memory,
                                            std::size_t rotation_bytes) override;

  std::vector<Launch> launches(const Function& function, const Call& call) override;
  std::unique_ptr<Timer> make_host_timer(const Rotation& rotation) override;
  std::unique_ptr<Timer> make_waiting_timer(const Rotation& rotation) override;
  std::unique_ptr<Timer> make_unwaited_timer(const Rotation& rotation) override;
  double empty_launch_ns() override;
  void hold(double duration_ns) override;
  void wait() override;
  std::optional<std::string> fault() override;
  void warm_up() override;
  void move_blocks(std::uint64_t seed) override;
  void begin_watch() override;
  bool end_watch() override;
  void end_turn(Turn& turn) override;

  [[nodiscard]] std::vector<Copier> copiers() const override;
  Peaks measure_peaks() override;

 private:
  [[nodiscard]] cudaStream_t stream() const { return stream_.get(); }
  Bytes staging(std::size_t bytes);
  kernels::SpinReading watch_clocks(std::uint64_t duration_ns);
  Estimate time_per_call(const std::function<void()>& enqueue, std::uint64_t batch);
  /// `saturate` enqueues some work, and returns its floating-point operations.
  Estimate rate(const std::function<double()>& saturate);
  std::optional<Estimate> tensor_peak();

  GpuInfo info_;
  CodePath path_;
  int compute_capability_ = 10 * card_attribute(cudaDevAttrComputeCapabilityMajor) +
                            card_attribute(cudaDevAttrComputeCapabilityMinor);
  // It keeps in order with the default stream, so that a launch which names no stream is timed too.
  OwnedStream stream_ = make_stream(cudaStreamDefault);
  double timer_overhead_ns_;
  double last_busy_ns_ = 0;
  PinnedBuffer<kernels::SpinReading> reading_{1};
  DeviceBuffer<float> sink_{1};
  DeviceBuffer<std::byte> arena_;
  std::vector<std::byte> staging_;
};

}  // namespace photofinish::gpu
