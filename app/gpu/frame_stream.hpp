// Frames per second: while one frame is computed, the next is uploaded and the one before is downloaded.
#pragma once

#include "app/gpu/cuda.hpp"
#include "app/measure/side.hpp"

namespace photofinish::gpu {

class FrameStream {
 public:
  static constexpr std::size_t slot_count = 3;

  /// `frame` and `result` are pinned. The calls enqueue their work on `compute`.
  FrameStream(ConstBytes frame, Bytes result, cudaStream_t compute);

  /// Sends a burst of frames, and returns the time that timed_frames in the middle of it took.
  double time_burst(const Call& call, Bytes scratch);

 private:
  struct Slot {
    DeviceBuffer<std::byte> in;
    DeviceBuffer<std::byte> out;
    Event uploaded = make_event(cudaEventDisableTiming);
    Event computed = make_event(cudaEventDisableTiming);
    Event downloaded = make_event(cudaEventDisableTiming);
  };

  ConstBytes frame_;
  Bytes result_;
  cudaStream_t compute_;
  OwnedStream upload_ = make_stream();
  OwnedStream download_ = make_stream();
  Event start_ = make_event();
  Event stop_ = make_event();
  std::array<Slot, slot_count> slots_;
};

}  // namespace photofinish::gpu
