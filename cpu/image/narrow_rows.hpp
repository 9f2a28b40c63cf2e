// A narrow image would leave most of each vector empty, and pay a call for each row. So several rows are
// copied, each with its border, and an operator takes them as one long row. What it computes between the rows
// is thrown away.
#pragma once

#include <algorithm>
#include <array>

#include "cpu/threads.hpp"
#include "operators/border.hpp"
#include "operators/shapes.hpp"

namespace photofinish::cpu {

inline constexpr int narrow_pitch = 128;  ///< The most samples in a row and its border.

/// `body` is as for for_each_segment(), and takes up to Length samples, in multiples of Unit. It may read
/// Unit more on either side.
template <Border Rule, int MostRadius, int Length, int Unit, class T, class Body>
void walk_narrow_rows(const T* in, T* out, ImageShape shape, int radius, Range band, Body body) {
  const int length = shape.row_samples();
  const int reach = radius * shape.channels;
  const int pitch = length + 2 * reach;
  std::array<int, narrow_pitch> sources;
  for (int x = 0; x < pitch; ++x) sources[x] = sample_inside<Rule>(x - reach, shape.width, shape.channels);
  alignas(64) std::array<T, Length + (2 * MostRadius + 1) * narrow_pitch + 2 * Unit> padded;
  alignas(64) std::array<T, Length> results;
  std::array<const T*, 2 * MostRadius + 1> window;
  for (int y = 0; y <= 2 * radius; ++y) window[y] = &padded[Unit + y * pitch + reach];

  for (int top = band.begin; top < band.end; top += Length / pitch) {
    const int rows = std::min(Length / pitch, band.end - top);
    T* to = &padded[Unit];
    for (int y = top - radius; y < top + rows + radius; ++y, to += pitch) {
      const T* row = in + row_start(inside<Rule>(y, shape.height), length);
      std::copy_n(row, length, to + reach);
      for (int x = 0; x < reach; ++x) {
        to[x] = row[sources[x]];
        to[pitch - 1 - x] = row[sources[pitch - 1 - x]];
      }
    }
    body(window.data(), results.data(), round_up(rows * pitch, Unit));
    for (int y = 0; y < rows; ++y) std::copy_n(&results[y * pitch], length, out + row_start(top + y, length));
  }
}

}  // namespace photofinish::cpu
