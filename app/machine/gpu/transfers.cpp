#include "app/machine/gpu/transfers.hpp"

#include <algorithm>

#include "app/machine/gpu/frame_stream.hpp"
#include "app/machine/gpu/staging.hpp"
#include "app/record/names.hpp"
#include "app/record/statistics.hpp"
#include "app/support/clock.hpp"
#include "cpu/probes.hpp"
#include "operators/shapes.hpp"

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
  HostBuffer(std::size_t bytes, HostMemory memory) : size_(bytes) {
    if (!is_copied_by_cpu(memory)) {
      pinned_ = PinnedBuffer<std::byte>(bytes);
    } else {
      pageable_ = std::make_unique_for_overwrite<std::byte[]>(bytes);  // NOLINT(*-avoid-c-arrays)
      // A page costs most when it is first touched, and there may be a gigabyte of them.
      constexpr std::size_t page = 4096;
#pragma omp parallel for if (bytes > 1024 * page)
      for (std::size_t start = 0; start < bytes; start += page) pageable_[start] = {};
    }
  }

  Bytes bytes() { return {pageable_ ? pageable_.get() : pinned_.data(), size_}; }

 private:
  std::size_t size_;
  PinnedBuffer<std::byte> pinned_;
  std::unique_ptr<std::byte[]> pageable_;  // NOLINT(*-avoid-c-arrays)
};

class HostBuffers : public Transfers {
 public:
  HostBuffers(std::span<const Transfer> buffers, HostMemory memory, std::size_t rotation_bytes,
              cudaStream_t stream)
      : memory_(memory), stream_(stream) {
    for (const Transfer& buffer : buffers) {
      moved_bytes_ += buffer.upload.size() + buffer.download_bytes;
      in_place_ = in_place_ || (!buffer.upload.empty() && buffer.download_bytes > 0);
    }
    if (memory == HostMemory::staged) staging_.emplace(stream);
    constexpr std::size_t most_sets = 4096;
    sets_.resize(
        std::clamp<std::size_t>(rotation_bytes / std::max<std::size_t>(moved_bytes_, 1), 1, most_sets));
    for (const Transfer& buffer : buffers) {
      for (const auto& [bytes, list] :
           {std::pair(buffer.upload.size(), &Set::uploads), {buffer.download_bytes, &Set::downloads}}) {
        const auto stride = round_up<std::size_t>(bytes, 256);
        const Bytes all = owned_.emplace_back(stride * sets_.size(), memory).bytes();
        for (std::size_t i = 0; i < sets_.size(); ++i)
          (sets_[i].*list).push_back(all.subspan(i * stride, bytes));
      }
      for (const Set& set : sets_) {
        if (!buffer.upload.empty()) cpu::copy_cached(buffer.upload, set.uploads.back());
      }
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

  /// Where the next download goes.
  [[nodiscard]] const std::vector<Bytes>& downloads() const {
    return sets_[downloaded_ % sets_.size()].downloads;
  }

  [[nodiscard]] double time_round_trip(const Rotation& rotation, const Call& device) {
    const Function& function = rotation.function;
    if (memory_ == HostMemory::mapped) return time_where_it_lies(function, device);
    return time_ns([&] {
      upload(device);
      function(device);
      download(device, rotation.returned);
    });
  }

 private:
  /// For each buffer, its memory on the way there and back. Either may be empty.
  struct Set {
    std::vector<Bytes> uploads;
    std::vector<Bytes> downloads;
  };

  /// The card reaches pinned memory by the host's own addresses.
  [[nodiscard]] double time_where_it_lies(const Function& function, Call call) const {
    const Set& set = sets_.front();
    std::vector<std::byte*> pointers(call.buffers, call.buffers + set.uploads.size());
    for (std::size_t i = 0; i < pointers.size(); ++i) {
      for (const Bytes host : {set.uploads[i], set.downloads[i]})
        pointers[i] = host.empty() ? pointers[i] : host.data();
    }
    call.buffers = pointers.data();
    return time_ns([&] { function(call); });
  }

  void upload(const Call& device) {
    const std::vector<Bytes>& from = sets_[uploaded_++ % sets_.size()].uploads;
    for (std::size_t i = 0; i < from.size(); ++i)
      staging_ ? staging_->upload(from[i], device.buffers[i])
               : copy_async(from[i], device.buffers[i], stream_);
  }

  /// An output that a call has `returned` comes from where it lies.
  void download(const Call& device, const std::vector<std::byte*>* returned = nullptr) {
    const std::vector<Bytes>& to = sets_[downloaded_++ % sets_.size()].downloads;
    for (std::size_t i = 0; i < to.size(); ++i) {
      const bool is_returned = returned != nullptr && (*returned)[i] != nullptr;
      std::byte* const from = is_returned ? (*returned)[i] : device.buffers[i];
      staging_ ? staging_->download(from, to[i]) : copy_async({from, to[i].size()}, to[i].data(), stream_);
    }
  }

  [[nodiscard]] double time_ns(const std::function<void()>& enqueue) const {
    finish(stream_);
    return wall_time_ns([&] {
      enqueue();
      finish(stream_);
    });
  }

  std::vector<HostBuffer> owned_;
  std::vector<Set> sets_;
  std::size_t uploaded_ = 0;
  std::size_t downloaded_ = 0;
  std::size_t moved_bytes_ = 0;
  HostMemory memory_;
  cudaStream_t stream_;
  bool in_place_ = false;
  std::optional<Staging> staging_;
  std::optional<FrameStream> frames_;
};

/// Takes one reading at a time, of a call with its transfers.
class EndToEndTimer : public Timer {
 public:
  EndToEndTimer(TimerKind kind, std::function<std::vector<Bytes>()> downloads,
                std::function<double(Batch)> read_ns)
      : kind_(kind), downloads_(std::move(downloads)), read_ns_(std::move(read_ns)) {}

  [[nodiscard]] TimerKind kind() const override { return kind_; }
  [[nodiscard]] std::uint64_t max_batch() const override { return 1; }
  std::vector<Bytes> downloads() override { return downloads_(); }

  std::vector<double> time(std::span<const Batch> batches) override {
    std::vector<double> times_ns(batches.size());
    std::ranges::transform(batches, times_ns.begin(), read_ns_);
    return times_ns;
  }

 private:
  TimerKind kind_;
  std::function<std::vector<Bytes>()> downloads_;
  std::function<double(Batch)> read_ns_;
};

std::unique_ptr<Timer> HostBuffers::make_timer(Rotation rotation) {
  // A call in place would change what the next one reads, and a returned array does not lie in host memory.
  if (memory_ == HostMemory::mapped && (in_place_ || rotation.returned != nullptr)) return nullptr;
  return std::make_unique<EndToEndTimer>(
      TimerKind::host_clock, [this] { return downloads(); },
      [this, rotation](Batch batch) {
        if (rotation.restore) rotation.restore(batch);
        return time_round_trip(rotation, rotation.sets[batch.first_set]);
      });
}

std::unique_ptr<Timer> HostBuffers::make_stream_timer(Rotation rotation) {
  if (rotation.returned != nullptr) return nullptr;
  if (!frames_) {
    // A burst of larger ones takes seconds.
    constexpr std::size_t largest_frame_bytes = std::size_t{256} << 20;
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total));
    if (moved_bytes_ == 0 || moved_bytes_ > std::min(largest_frame_bytes, free / 2 / FrameStream::slot_count))
      return nullptr;
    frames_.emplace(sets_[0].uploads, sets_[0].downloads, stream_);
  }
  return std::make_unique<EndToEndTimer>(
      TimerKind::events, [this] { return sets_[0].downloads; },
      [&frames = *frames_, rotation](Batch batch) {
        return frames.time_burst(rotation.function, rotation.sets[batch.first_set]);
      });
}

}  // namespace

std::unique_ptr<Transfers> make_transfers(std::span<const Transfer> buffers, HostMemory memory,
                                          std::size_t rotation_bytes, cudaStream_t stream) {
  return std::make_unique<HostBuffers>(buffers, memory, rotation_bytes, stream);
}

}  // namespace photofinish::gpu
