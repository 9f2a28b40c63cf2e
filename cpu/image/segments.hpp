// The schedule of the tuned window operators: short segments of a row, so that what passes between an
// operator's stages never leaves the L1 cache. The operator sees no border and no ragged end.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

#include "cpu/threads.hpp"
#include "operators/border.hpp"
#include "operators/samples.hpp"

namespace photofinish::cpu {

inline constexpr int max_segment = 2048;   ///< Samples.
inline constexpr int segment_unit = 64;    ///< Every segment is a multiple of this, and so of any vector.
inline constexpr int segment_margin = 64;  ///< Samples that may be read on either side of one.

/// A segment with its margins.
template <class Sample>
using Padded = std::array<Sample, max_segment + 2 * segment_margin>;

/// The rows of a window, top first, each at the start of the segment.
using WindowRows = const std::uint8_t* const*;

/// How samples get from the image into a segment: as they are.
template <class T, int MostRadius>
struct Copied {
  using Sample = T;
  static constexpr int inputs_each = 1;
  static constexpr int most_radius = MostRadius;

  static void fetch(const T* from, T* to, int count) { std::memcpy(to, from, count * sizeof(T)); }
};

template <class T>
void prefetch(const T* first, int count) {
  for (int x = 0; x < count; x += 64 / sizeof(T)) __builtin_prefetch(first + x, 0, 2);
}

/// Deeper samples make shorter segments, of as many bytes.
template <class T>
inline constexpr int segment_length = max_segment / sizeof(T);

/// Walks down a band of rows. Each input row is copied once, with its side borders, into a small ring.
template <Border Rule, class Source, class Body, class T>
void walk_segment(const T* in, T* out, ImageShape shape, int radius, Range band, Range columns, Body body) {
  constexpr int margin = round_up(3 * Source::most_radius, segment_margin);
  constexpr int most_rows = 2 * Source::most_radius + 1;
  const int window = 2 * radius + 1;
  alignas(64) std::array<std::array<T, segment_length<T> + 2 * margin>, most_rows> ring;
  alignas(64) std::array<T, segment_length<T>> ragged;
  const int length = shape.row_samples();
  const int padded = round_up(columns.size(), segment_unit);
  const int reach = radius * shape.channels;
  const Range real{std::max(columns.begin - reach, 0), std::min(columns.end + reach, length)};

  const auto source = [&](int y, int sample) {
    return in + (row_start(inside<Rule>(y, shape.height), length) + sample) * Source::inputs_each;
  };

  std::array<const T*, most_rows> rows{};
  for (int y = band.begin - radius; y < band.end + radius; ++y) {
    // A segment is too short for the hardware's prefetcher to get going.
    prefetch(source(y + 2, real.begin), real.size() * Source::inputs_each);
    prefetch(out + row_start(std::clamp(y + 2 - radius, band.begin, band.end - 1), length) + columns.begin,
             columns.size());
    T* slot = ring[(y + window) % window].data() + margin;
    Source::fetch(source(y, real.begin), slot + (real.begin - columns.begin), real.size());
    for (const Range edge :
         {Range{columns.begin - reach, real.begin}, Range{real.end, columns.end + reach}}) {
      for (int x = edge.begin; x < edge.end; ++x) {
        slot[x - columns.begin] = slot[sample_inside<Rule>(x, shape.width, shape.channels) - columns.begin];
      }
    }
    std::shift_left(rows.begin(), rows.begin() + window, 1);
    rows[window - 1] = slot;
    if (y - radius < band.begin) continue;

    T* to = out + row_start(y - radius, length) + columns.begin;
    body(rows.data(), padded == columns.size() ? to : ragged.data(), padded);
    if (padded != columns.size()) std::copy_n(ragged.data(), columns.size(), to);
  }
}

/// Calls `body(rows, out, count)` for every segment of the image, on all useful threads. Each walk down a
/// band has a copy of `body` to itself.
template <Border Rule, class Source = Copied<std::uint8_t, 15>, class Body>
void for_each_segment(const std::uint8_t* in, std::uint8_t* out, ImageShape shape, int radius,
                      const Body& body) {
  using T = Source::Sample;
  const int segments = ceil_div(shape.row_samples(), segment_length<T>);
  for_each_band(shape.height, shape.bytes(), [&](Range band) {
    for (int segment = 0; segment < segments; ++segment) {
      walk_segment<Rule, Source>(samples_of<T>(in), samples_of<T>(out), shape, radius, band,
                                 piece(shape.row_samples(), segment, segments, segment_unit), body);
    }
  });
}

}  // namespace photofinish::cpu
