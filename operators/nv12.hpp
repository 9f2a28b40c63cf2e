// NV12, the format of most cameras and video decoders: a plane of luma (Y), and under it one of chroma, with
// a pair of bytes (U, V) for each 2×2 pixels. The conversion is OpenCV's: BT.601 with Y from 16 to 235, in
// 20-bit fixed point.
#pragma once

#include <cstdint>

#include "operators/shapes.hpp"

namespace photofinish {

inline constexpr int nv12_bits = 20;
inline constexpr int nv12_black = 16;
inline constexpr int nv12_luma = 1220542;
inline constexpr int nv12_blue_u = 2116026;
inline constexpr int nv12_green_u = -409993;
inline constexpr int nv12_green_v = -852492;
inline constexpr int nv12_red_v = 1673527;

/// Of a frame, whose sides are even.
HOST_DEVICE std::size_t nv12_bytes(ImageShape shape) { return row_start(shape.height / 2 * 3, shape.width); }

HOST_DEVICE const std::uint8_t* nv12_chroma_row(const std::uint8_t* frame, ImageShape shape, int y) {
  return frame + row_start(shape.height + y / 2, shape.width);
}

template <class T>
HOST_DEVICE void nv12_to_bgr(int y, int u, int v, T* bgr) {
  const int luma =
      (y > nv12_black ? y : nv12_black) * nv12_luma + (1 << (nv12_bits - 1)) - nv12_black * nv12_luma;
  const auto level = [](int sum) {
    const int capped = sum >> nv12_bits < 255 ? sum >> nv12_bits : 255;
    return static_cast<T>(capped > 0 ? capped : 0);
  };
  bgr[0] = level(luma + nv12_blue_u * (u - 128));
  bgr[1] = level(luma + nv12_green_u * (u - 128) + nv12_green_v * (v - 128));
  bgr[2] = level(luma + nv12_red_v * (v - 128));
}

}  // namespace photofinish
