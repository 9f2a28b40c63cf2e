#include "app/machine/gpu/frame_stream.hpp"

#include <algorithm>

namespace photofinish::gpu {

FrameStream::FrameStream(std::vector<Bytes> uploads, std::vector<Bytes> downloads, cudaStream_t compute)
    : uploads_(std::move(uploads)), downloads_(std::move(downloads)), compute_(compute) {
  for (std::size_t i = 0; i < uploads_.size(); ++i) {
    in_place_ = in_place_ || (!uploads_[i].empty() && !downloads_[i].empty());
    for (Slot& slot : slots_) slot.buffers.emplace_back(std::max(uploads_[i].size(), downloads_[i].size()));
  }
}

void FrameStream::send(const Slot& slot, const Function& function, Call call) {
  std::vector<std::byte*> pointers(call.buffers, call.buffers + slot.buffers.size());
  call.buffers = pointers.data();

  // The slot's last frame must be done with the memory that this one is uploaded to.
  check(cudaStreamWaitEvent(upload_.get(), (in_place_ ? slot.downloaded : slot.computed).get()));
  for (std::size_t i = 0; i < pointers.size(); ++i) {
    if (slot.buffers[i].size() > 0) pointers[i] = slot.buffers[i].data();
    copy_async(uploads_[i], pointers[i], upload_.get());
  }
  check(cudaEventRecord(slot.uploaded.get(), upload_.get()));

  check(cudaStreamWaitEvent(compute_, slot.uploaded.get()));
  check(cudaStreamWaitEvent(compute_, slot.downloaded.get()));
  function(call);
  check(cudaEventRecord(slot.computed.get(), compute_));

  check(cudaStreamWaitEvent(download_.get(), slot.computed.get()));
  for (std::size_t i = 0; i < pointers.size(); ++i)
    copy_async({pointers[i], downloads_[i].size()}, downloads_[i].data(), download_.get());
  check(cudaEventRecord(slot.downloaded.get(), download_.get()));
}

double FrameStream::time_burst(const Function& function, const Call& resident) {
  // While the pipeline fills and drains, a transfer has the bus to itself.
  constexpr int untimed = 2;
  for (const Slot& slot : slots_) {  // So that no earlier burst's answer can be delivered.
    for (const DeviceBuffer<std::byte>& buffer : slot.buffers) {
      if (buffer.size() > 0) check(cudaMemsetAsync(buffer.data(), 0, buffer.size(), compute_));
    }
  }
  finish(compute_);

  for (int sent = 1; sent <= timed_frames + 2 * untimed; ++sent) {
    send(slots_.at(sent % slot_count), function, resident);
    if (sent == untimed) check(cudaEventRecord(start_.get(), download_.get()));
    if (sent == untimed + timed_frames) check(cudaEventRecord(stop_.get(), download_.get()));
  }
  finish(download_.get());
  return elapsed_ns(start_, stop_);
}

}  // namespace photofinish::gpu
