#include "app/machine/gpu/transfers.hpp"

#include <algorithm>

#include "app/machine/gpu/frame_stream.hpp"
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

class HostBuffers : public Transfers {
 public:
  HostBuffers(std::span<const Transfer> buffers, HostMemory memory, cudaStream_t stream)
      : memory_(memory), stream_(stream) {
    for (const Transfer& buffer : buffers) {
      uploads_.push_back(owned_.emplace_back(buffer.upload.size(), memory).bytes());
      if (!buffer.upload.empty()) cpu::copy_cached(buffer.upload, uploads_.back());
      downloads_.push_back(owned_.emplace_back(buffer.download_bytes, memory).bytes());
      moved_bytes_ += buffer.upload.size() + buffer.download_bytes;
    }
  }

  std::unique_ptr<Timer> make_timer(Rotation rotation) override;
  std::unique_ptr<Timer> make_stream_timer(Rotation rotation) override;

  TransferTimes time_each_way(const Call& device) override {
    TransferTimes times{memory_, estimate([&] { return time_ns([&] { upload(device); }); }),
                        estimate([&] { return time_ns([&] { download(device); }); })};
    if (FrameStream* frames = frames_ ? &*frames_ : nullptr) {
      times.both_ways_ns =
          estimate([&] { return frames->time_burst([](const Call&) {}, device) / timed_frames; });
    }
    return times;
  }

  [[nodiscard]] const std::vector<Bytes>& downloads() const { return downloads_; }

  [[nodiscard]] double time_round_trip(const Function& function, const Call& device) const {
    return time_ns([&] {
      upload(device);
      function(device);
      download(device);
    });
  }

 private:
  void upload(const Call& device) const {
    for (std::size_t i = 0; i < uploads_.size(); ++i) copy_async(uploads_[i], device.buffers[i], stream_);
  }

  void download(const Call& device) const {
    for (std::size_t i = 0; i < downloads_.size(); ++i)
      copy_async({device.buffers[i], downloads_[i].size()}, downloads_[i].data(), stream_);
  }

  [[nodiscard]] double time_ns(const std::function<void()>& enqueue) const {
    finish(stream_);
    return wall_time_ns([&] {
      enqueue();
      finish(stream_);
    });
  }

  std::vector<HostBuffer> owned_;
  std::vector<Bytes> uploads_;
  std::vector<Bytes> downloads_;
  std::size_t moved_bytes_ = 0;
  HostMemory memory_;
  cudaStream_t stream_;
  std::optional<FrameStream> frames_;
};

/// Takes one reading at a time, of a call with its transfers.
class EndToEndTimer : public Timer {
 public:
  EndToEndTimer(std::string_view name, std::vector<Bytes> downloads, std::function<double(Batch)> read_ns)
      : name_(name), downloads_(std::move(downloads)), read_ns_(std::move(read_ns)) {}

  [[nodiscard]] std::string_view name() const override { return name_; }
  [[nodiscard]] std::uint64_t max_batch() const override { return 1; }
  std::vector<Bytes> downloads() override { return downloads_; }

  std::vector<double> time(std::span<const Batch> batches) override {
    std::vector<double> times_ns(batches.size());
    std::ranges::transform(batches, times_ns.begin(), read_ns_);
    return times_ns;
  }

 private:
  std::string_view name_;
  std::vector<Bytes> downloads_;
  std::function<double(Batch)> read_ns_;
};

std::unique_ptr<Timer> HostBuffers::make_timer(Rotation rotation) {
  return std::make_unique<EndToEndTimer>("host-clock", downloads_, [this, rotation](Batch batch) {
    if (rotation.restore) rotation.restore(batch);
    return time_round_trip(rotation.function, rotation.sets[batch.first_set]);
  });
}

std::unique_ptr<Timer> HostBuffers::make_stream_timer(Rotation rotation) {
  if (!frames_) {
    // A burst of larger ones takes seconds.
    constexpr std::size_t largest_frame_bytes = std::size_t{256} << 20;
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total));
    if (moved_bytes_ == 0 || moved_bytes_ > std::min(largest_frame_bytes, free / 2 / FrameStream::slot_count))
      return nullptr;
    frames_.emplace(uploads_, downloads_, stream_);
  }
  return std::make_unique<EndToEndTimer>("events", downloads_, [&frames = *frames_, rotation](Batch batch) {
    return frames.time_burst(rotation.function, rotation.sets[batch.first_set]);
  });
}

}  // namespace

std::unique_ptr<Transfers> make_transfers(std::span<const Transfer> buffers, HostMemory memory,
                                          cudaStream_t stream) {
  return std::make_unique<HostBuffers>(buffers, memory, stream);
}

}  // namespace photofinish::gpu
