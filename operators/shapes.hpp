// The sizes of a job, shared by CPU and GPU code.
#pragma once

#include <cstddef>
#include <cstdint>

#ifdef __CUDACC__
#define HOST_DEVICE __host__ __device__ __forceinline__
#define HOST_DEVICE_CALL __host__ __device__ __noinline__
#else
#define HOST_DEVICE_CALL [[gnu::noinline]]
#define HOST_DEVICE [[gnu::always_inline]] inline
#endif

#ifdef __CUDA_ARCH__
#define UNROLLED _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")
#elif defined(__CUDACC__)
#define UNROLLED
#define ROLLED
#else
#define UNROLLED _Pragma("GCC unroll 64")
#define ROLLED
#endif

namespace photofinish {

/// C (m×n) = A (m×k) · B (k×n), all row-major and tightly packed.
struct MatmulShape {
  int m;
  int n;
  int k;

  [[nodiscard]] double flops() const { return 2.0 * m * n * k; }
};

/// The type of an image's samples. Each one's value is its size in bytes.
enum class Depth : std::uint8_t { u8 = 1, u16 = 2, f32 = 4 };

/// An image in tightly packed rows. The channels of a pixel lie together, and each is one sample.
struct ImageShape {
  int width;
  int height;
  int channels;
  Depth depth = Depth::u8;
  int frames = 1;  ///< Of a batch, one after another. The other members and functions are of one frame.

  [[nodiscard]] HOST_DEVICE int sample_bytes() const { return static_cast<int>(depth); }
  [[nodiscard]] HOST_DEVICE int row_bytes() const { return row_samples() * sample_bytes(); }
  [[nodiscard]] HOST_DEVICE std::size_t bytes() const { return samples() * sample_bytes(); }
  [[nodiscard]] HOST_DEVICE int row_samples() const { return width * channels; }
  [[nodiscard]] HOST_DEVICE std::size_t samples() const {
    return static_cast<std::size_t>(row_samples()) * height;
  }
  [[nodiscard]] std::size_t batch_samples() const { return samples() * frames; }
  [[nodiscard]] ImageShape with_size(int other_width, int other_height) const {
    return {other_width, other_height, channels, depth, frames};
  }
  [[nodiscard]] ImageShape with_channels(int count) const { return {width, height, count, depth, frames}; }
  /// The batch as one tall image, for an operator that needs no neighbours.
  [[nodiscard]] ImageShape stacked() const { return {width, height * frames, channels, depth}; }
};

struct Rectangle {
  int left;
  int top;
  int width;
  int height;
};

/// Where a row starts. A product of two sizes does not always fit an int.
HOST_DEVICE constexpr std::ptrdiff_t row_start(int row, int row_length) {
  return static_cast<std::ptrdiff_t>(row) * row_length;
}

template <class T>
HOST_DEVICE constexpr T ceil_div(T value, T divisor) {
  return (value + divisor - 1) / divisor;
}

template <class T>
HOST_DEVICE constexpr T round_up(T value, T multiple) {
  return ceil_div(value, multiple) * multiple;
}

}  // namespace photofinish
