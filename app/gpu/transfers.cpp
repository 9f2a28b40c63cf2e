#include "app/gpu/transfers.hpp"

#include "app/gpu/frame_stream.hpp"
#include "app/record/statistics.hpp"
#include "app/support/clock.hpp"
#include "cpu/probes.hpp"

namespace photofinish::gpu {
namespace {

Estimate estimate(const std::function<double()>& reading_ns) {
  std::vector<double> times_ns;
  double total_ns = 0;
  while (times_ns.size() < 7 || (times_ns.size() < 41 && total_ns < 20e6))
    total_ns += times_ns.emplace_back(reading_ns());
  return estimate_median(times_ns);
}

class HostBuffer {
 public:
  HostBuffer(std::size_t bytes, HostMemory memory) {
    if (memory == HostMemory::pinned) {
      pinned_ = PinnedBuffer<std::byte>(bytes);
    } else {
      pageable_.resize(bytes);
    }
  }

  Bytes bytes() { return pageable_.empty() ? pinned_.span() : Bytes(pageable_); }

 private:
  PinnedBuffer<std::byte> pinned_;
  std::vector<std::byte> pageable_;
};

class HostOperands : public Transfers {
 public:
  HostOperands(const Job& job, HostMemory memory, cudaStream_t stream)
      : output_(job.output_bytes, memory), memory_(memory), stream_(stream) {
    for (const ConstBytes input : job.inputs) {
      cpu::copy_cached(input, inputs_.emplace_back(input.size(), memory).bytes());
    }
  }

  std::unique_ptr<Timer> make_timer(Rotation rotation) override;

  std::unique_ptr<Timer> make_stream_timer(Rotation rotation) override;

  TransferTimes time_each_way(const Operands& device) override {
    TransferTimes times{memory_, estimate([&] { return time_ns([&] { upload(device); }); }),
                        estimate([&] { return time_ns([&] { download(device); }); })};
    if (FrameStream* frames = frames_ ? &*frames_ : nullptr) {
      times.both_ways_ns =
          estimate([&] { return frames->time_burst([](const Operands&) {}, {}) / timed_frames; });
    }
    return times;
  }

  Bytes output() { return output_.bytes(); }

  double time_round_trip(const Call& call, const Operands& device) {
    return time_ns([&] {
      upload(device);
      call(device);
      download(device);
    });
  }

 private:
  void upload(const Operands& device) {
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      // An input is constant for the variant; the memory is the arena's, and writable.
      copy_async(inputs_[i].bytes(), const_cast<std::byte*>(device.inputs.at(i).data()), stream_);
    }
  }

  void download(const Operands& device) { copy_async(device.output, output().data(), stream_); }

  [[nodiscard]] double time_ns(const std::function<void()>& enqueue) const {
    finish(stream_);
    return wall_time_ns([&] {
      enqueue();
      finish(stream_);
    });
  }

  std::vector<HostBuffer> inputs_;
  HostBuffer output_;
  HostMemory memory_;
  cudaStream_t stream_;
  std::optional<FrameStream> frames_;
};

class StreamTimer : public Timer {
 public:
  StreamTimer(FrameStream& frames, Bytes result, Rotation rotation)
      : frames_(frames), result_(result), rotation_(std::move(rotation)) {}

  [[nodiscard]] std::string_view name() const override { return "events"; }
  [[nodiscard]] std::uint64_t max_batch() const override { return 1; }
  Bytes delivered() override { return result_; }

  std::vector<double> time(std::span<const Batch> batches) override {
    std::vector<double> times_ns(batches.size());
    for (double& time_ns : times_ns) time_ns = frames_.time_burst(rotation_.call, rotation_.sets[0].scratch);
    return times_ns;
  }

 private:
  FrameStream& frames_;
  Bytes result_;
  Rotation rotation_;
};

class RoundTripTimer : public Timer {
 public:
  RoundTripTimer(HostOperands& host, Rotation rotation) : host_(host), rotation_(std::move(rotation)) {}

  [[nodiscard]] std::string_view name() const override { return "host-clock"; }
  [[nodiscard]] std::uint64_t max_batch() const override { return 1; }
  Bytes delivered() override { return host_.output(); }

  std::vector<double> time(std::span<const Batch> batches) override {
    std::vector<double> times_ns;
    times_ns.reserve(batches.size());
    for (const Batch batch : batches) {
      times_ns.push_back(host_.time_round_trip(rotation_.call, rotation_.sets[batch.first_set]));
    }
    return times_ns;
  }

 private:
  HostOperands& host_;
  Rotation rotation_;
};

std::unique_ptr<Timer> HostOperands::make_timer(Rotation rotation) {
  return std::make_unique<RoundTripTimer>(*this, std::move(rotation));
}

std::unique_ptr<Timer> HostOperands::make_stream_timer(Rotation rotation) {
  if (!frames_) {
    // A burst of larger ones takes seconds.
    constexpr std::size_t largest_frame_bytes = std::size_t{256} << 20;
    const ConstBytes frame = inputs_.at(0).bytes();
    const std::size_t bytes = frame.size() + output().size();
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total));
    if (bytes > std::min(largest_frame_bytes, free / 2 / FrameStream::slot_count)) return nullptr;
    frames_.emplace(frame, output(), stream_);
  }
  return std::make_unique<StreamTimer>(*frames_, output(), std::move(rotation));
}

}  // namespace

std::unique_ptr<Transfers> make_transfers(const Job& job, HostMemory memory, cudaStream_t stream) {
  return std::make_unique<HostOperands>(job, memory, stream);
}

}  // namespace photofinish::gpu
