// Kernels that measure the card or the timer, and compute nothing of use.
#pragma once

#include <cstddef>
#include <cstdint>

#include "photofinish/launch.hpp"

namespace photofinish::kernels {

/// What a spinning thread saw of its two clocks.
struct SpinReading {
  std::uint64_t elapsed_ns;
  std::uint64_t cycles;
  std::uint64_t longest_gap_ns;  ///< Long when the card ran another process in between.
};

/// A flag in pinned host memory that holds a stream back until the host sets it.
struct Gate {
  int open;
  int timed_out;
};

void launch_empty(Stream stream);

/// Several waves of blocks that end at random times, so that any SM may be dealt the last one.
void deal_at_random(std::uint32_t seed, Stream stream);

/// A kernel of known duration: one thread watches the card's nanosecond clock. `reading` may be null.
void spin(std::uint64_t duration_ns, SpinReading* reading, Stream stream);

void wait_at_gate(Gate* gate, std::uint64_t timeout_ns, Stream stream);

void report_code_path(CodePath* path, Stream stream);

/// Both pointers are aligned to 16 bytes.
void copy_bytes(const std::byte* from, std::byte* to, std::size_t bytes, Stream stream);

/// Makes copies that lie `stride` bytes apart. The pointers and the stride are multiples of 16 bytes.
void replicate(const std::byte* from, std::size_t bytes, std::byte* first, std::size_t stride, int copies,
               Stream stream);

/// These fill the card with nothing but arithmetic, and return the floating-point operations enqueued.
template <class T = float>
double saturate_fma(int repeats, float* sink, Stream stream);
double saturate_fp64_tensor_cores(int repeats, CodePath path, float* sink, Stream stream);
double saturate_tensor_cores(int repeats, CodePath path, float* sink, Stream stream);

}  // namespace photofinish::kernels
