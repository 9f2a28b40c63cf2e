// Code for one frame, run on each frame of a batch.
#pragma once

#include "app/engine/1_case/declared_case.hpp"
#include "cpu/threads.hpp"

namespace photofinish {

/// Of a case with one input and then one output.
struct FrameBatch {
  int frames = 1;
  std::size_t input_bytes = 0;  ///< Of one frame.
  std::size_t output_bytes = 0;
};

inline FrameBatch batch_of(const BufferSpec& input, const BufferSpec& output) {
  return {input.frames, input.bytes() / input.frames, output.bytes() / input.frames};
}

/// The frames come one after another. With Threads::all there is an alternative, in which each thread takes
/// whole frames and has a set-up of its own; so `one_frame` must take its scratch memory from its Setup.
detail::SetUp for_each_frame(FrameBatch batch, detail::SetUp one_frame,
                             cpu::Threads threads = cpu::Threads::one);

}  // namespace photofinish
