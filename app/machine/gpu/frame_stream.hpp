// Frames per second: while one frame is computed, the next is uploaded and the one before is downloaded.
#pragma once

#include "app/machine/card_side.hpp"
#include "app/machine/gpu/cuda.hpp"

namespace photofinish::gpu {

class FrameStream {
 public:
  static constexpr std::size_t slot_count = 3;

  /// For each buffer, the pinned memory that it comes from and goes to; either may be empty. The calls
  /// enqueue their work on `compute`.
  FrameStream(std::vector<Bytes> uploads, std::vector<Bytes> downloads, cudaStream_t compute);

  /// Sends a burst of frames, and returns the time that timed_frames in the middle of it took. `resident` has
  /// the scratch memory, and the buffers that do not move.
  double time_burst(const Function& function, const Call& resident);

 private:
  /// The device memory of one frame on its way.
  struct Slot {
    std::vector<DeviceBuffer<std::byte>> buffers;
    Event uploaded = make_event(cudaEventDisableTiming);
    Event computed = make_event(cudaEventDisableTiming);
    Event downloaded = make_event(cudaEventDisableTiming);
  };

  void send(const Slot& slot, const Function& function, Call call);

  std::vector<Bytes> uploads_;
  std::vector<Bytes> downloads_;
  bool in_place_ = false;
  cudaStream_t compute_;
  OwnedStream upload_ = make_stream();
  OwnedStream download_ = make_stream();
  Event start_ = make_event();
  Event stop_ = make_event();
  std::array<Slot, slot_count> slots_;
};

}  // namespace photofinish::gpu
