// The schedule of the tuned window operators: short segments of a row, so that what passes between an
// operator's stages never leaves the L1 cache. The operator sees no border and no ragged end.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

#include "cpu/threads.hpp"
#include "operators/border.hpp"

namespace photofinish::cpu {

inline constexpr int max_segment = 2048;   ///< Samples.
inline constexpr int segment_unit = 64;    ///< Every segment is a multiple of this, and so of any vector.
inline constexpr int segment_margin = 64;  ///< Samples that may be read on either side of one.

/// A segment with its margins.
template <class Sample>
using Padded = std::array<Sample, max_segment + 2 * segment_margin>;

template <int Radius>
using WindowRows = std::array<const std::uint8_t*, 2 * Radius + 1>;

inline void prefetch(const std::uint8_t* row, Range columns) {
  for (int x = columns.begin; x < columns.end; x += 64) __builtin_prefetch(row + x, 0, 2);
}

/// Walks down a band of rows. Each input row is copied once, with its side borders, into a small ring.
template <int Radius, Border Rule, class Body>
void walk_segment(const std::uint8_t* in, std::uint8_t* out, ImageShape shape, Range band, Range columns,
                  const Body& body) {
  constexpr int window = 2 * Radius + 1;
  static_assert(Radius * 3 <= segment_margin);
  alignas(64) std::array<Padded<std::uint8_t>, window> ring;
  alignas(64) std::array<std::uint8_t, max_segment> ragged;
  const int length = shape.row_samples();
  const int padded = round_up(columns.size(), segment_unit);
  const int reach = Radius * shape.channels;
  const Range real{std::max(columns.begin - reach, 0), std::min(columns.end + reach, length)};

  WindowRows<Radius> rows{};
  for (int y = band.begin - Radius; y < band.end + Radius; ++y) {
    const std::uint8_t* from = in + row_start(inside<Rule>(y, shape.height), length);
    // A segment is too short for the hardware's prefetcher to get going.
    prefetch(in + row_start(inside<Rule>(y + 2, shape.height), length), real);
    prefetch(out + row_start(std::clamp(y + 2 - Radius, band.begin, band.end - 1), length), columns);
    std::uint8_t* slot = ring[(y + window) % window].data() + segment_margin;
    std::memcpy(slot + (real.begin - columns.begin), from + real.begin, real.size());
    for (const Range edge :
         {Range{columns.begin - reach, real.begin}, Range{real.end, columns.end + reach}}) {
      for (int x = edge.begin; x < edge.end; ++x) {
        slot[x - columns.begin] = from[sample_inside<Rule>(x, shape.width, shape.channels)];
      }
    }
    std::shift_left(rows.begin(), rows.end(), 1);
    rows.back() = slot;
    if (y - Radius < band.begin) continue;

    std::uint8_t* to = out + row_start(y - Radius, length) + columns.begin;
    body(rows, padded == columns.size() ? to : ragged.data(), padded);
    if (padded != columns.size()) std::memcpy(to, ragged.data(), columns.size());
  }
}

/// Calls `body(rows, out, count)` for every segment of the image, on all useful threads.
template <int Radius, Border Rule, class Body>
void for_each_segment(const std::uint8_t* in, std::uint8_t* out, ImageShape shape, const Body& body) {
  const int segments = ceil_div(shape.row_samples(), max_segment);
  for_each_band(shape.height, shape.samples(), [&](Range band) {
    for (int segment = 0; segment < segments; ++segment) {
      walk_segment<Radius, Rule>(in, out, shape, band,
                                 piece(shape.row_samples(), segment, segments, segment_unit), body);
    }
  });
}

}  // namespace photofinish::cpu
