#include "app/gpu/frame_stream.hpp"

namespace photofinish::gpu {

FrameStream::FrameStream(ConstBytes frame, Bytes result, cudaStream_t compute)
    : frame_(frame), result_(result), compute_(compute) {
  for (Slot& slot : slots_) {
    slot.in = DeviceBuffer<std::byte>(frame.size());
    slot.out = DeviceBuffer<std::byte>(result.size());
  }
}

double FrameStream::time_burst(const Call& call, Bytes scratch) {
  // While the pipeline fills and drains, a transfer has the bus to itself.
  constexpr int untimed = 2;
  for (const Slot& slot : slots_) {  // So that no earlier burst's answer can be delivered.
    check(cudaMemsetAsync(slot.in.data(), 0, slot.in.size(), compute_));
    check(cudaMemsetAsync(slot.out.data(), 0, slot.out.size(), compute_));
  }
  finish(compute_);

  for (int sent = 1; sent <= timed_frames + 2 * untimed; ++sent) {
    const Slot& slot = slots_.at(sent % slot_count);
    check(cudaStreamWaitEvent(upload_.get(), slot.computed.get()));
    copy_async(frame_, slot.in.data(), upload_.get());
    check(cudaEventRecord(slot.uploaded.get(), upload_.get()));

    check(cudaStreamWaitEvent(compute_, slot.uploaded.get()));
    check(cudaStreamWaitEvent(compute_, slot.downloaded.get()));
    call({{slot.in.span()}, slot.out.span(), scratch});
    check(cudaEventRecord(slot.computed.get(), compute_));

    check(cudaStreamWaitEvent(download_.get(), slot.computed.get()));
    copy_async(slot.out.span(), result_.data(), download_.get());
    check(cudaEventRecord(slot.downloaded.get(), download_.get()));
    if (sent == untimed) check(cudaEventRecord(start_.get(), download_.get()));
    if (sent == untimed + timed_frames) check(cudaEventRecord(stop_.get(), download_.get()));
  }
  finish(download_.get());
  return elapsed_ns(start_, stop_);
}

}  // namespace photofinish::gpu
