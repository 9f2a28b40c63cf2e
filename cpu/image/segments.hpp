// The schedule of the tuned window operators. An operator gets a segment of a row at a time, and sees no
// border and no ragged end.
//
// In the middle of the image it reads the rows where they lie, from left to right, so that the hardware
// fetches ahead while it computes. Only at the two sides does it read copies, which have the border added.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

#include "cpu/image/narrow_rows.hpp"
#include "cpu/threads.hpp"
#include "operators/border.hpp"
#include "operators/samples.hpp"

namespace photofinish::cpu {

inline constexpr int max_segment = 2048;   ///< Bytes. What passes between an operator's stages stays in L1.
inline constexpr int segment_unit = 64;    ///< Every segment is a multiple of this, and so of any vector.
inline constexpr int segment_margin = 64;  ///< Samples that may be read on either side of one.

/// Deeper samples make shorter segments, of as many bytes.
template <class T>
inline constexpr int segment_length = max_segment / sizeof(T);

/// A value for each sample of a segment of T, and of its margins.
template <class Value, class T = Value>
using Padded = std::array<Value, segment_length<T> + 2 * segment_margin>;

/// The rows of a window, top first, each at the start of the segment.
using WindowRows = const std::uint8_t* const*;

/// How samples get from the image to an operator: as they are.
template <class T, int MostRadius>
struct Copied {
  using Sample = T;
  static constexpr int inputs_each = 1;
  static constexpr int most_radius = MostRadius;
  /// Of a row. One that is no longer is copied whole, which costs less than its two sides would.
  static constexpr int most_copied = segment_length<T> / 2;
  static_assert(3 * MostRadius <= segment_margin);

  static void fetch(const T* from, T* to, int count) { std::memcpy(to, from, count * sizeof(T)); }
};

/// The rows of a window in some columns of the image, on their way down.
template <Border Rule, class Source, class T = Source::Sample>
class Descent {
 public:
  Descent(const T* in, ImageShape shape, int radius, Range columns, bool copies)
      : in_(in), shape_(shape), radius_(radius), columns_(columns), copies_(copies) {}

  /// Makes row `y` the window's lowest.
  void take_in(int y) {
    const int window = 2 * radius_ + 1;
    const T* row =
        in_ + row_start(inside<Rule>(y, shape_.height), shape_.row_samples()) * Source::inputs_each;
    if (++oldest_ == window) oldest_ = 0;
    rows_[oldest_ + window - 1] = rows_[(oldest_ == 0 ? window : oldest_) - 1] =
        copies_ ? copy_of(row) : row + columns_.begin;
  }

  /// Has `body` compute its part of an output row.
  void give_to(auto& body, T* out_row) {
    T* to = out_row + columns_.begin;
    if (!copies_) return give_in_segments(body, to);
    const int padded = round_up(columns_.size(), segment_unit);
    body(&rows_[oldest_], padded == columns_.size() ? to : ragged_.data(), padded);
    if (padded != columns_.size()) std::copy_n(ragged_.data(), columns_.size(), to);
  }

 private:
  static constexpr int most_rows = 2 * Source::most_radius + 1;

  void give_in_segments(auto& body, T* to) const {
    std::array<const T*, most_rows> rows;
    for (int x = 0; x < columns_.size(); x += segment_length<T>) {
      for (int y = 0; y <= 2 * radius_; ++y) rows[y] = rows_[oldest_ + y] + x;
      body(rows.data(), to + x, std::min(segment_length<T>, columns_.size() - x));
    }
  }

  const T* copy_of(const T* row) {
    const int reach = radius_ * shape_.channels;
    const int first = columns_.begin;
    const Range real{std::max(first - reach, 0), std::min(columns_.end + reach, shape_.row_samples())};
    T* copy = ring_[oldest_].data() + segment_margin;
    Source::fetch(row + row_start(real.begin, Source::inputs_each), copy + (real.begin - first), real.size());
    for (const Range edge : {Range{first - reach, real.begin}, Range{real.end, columns_.end + reach}}) {
      for (int x = edge.begin; x < edge.end; ++x)
        copy[x - first] = copy[sample_inside<Rule>(x, shape_.width, shape_.channels) - first];
    }
    return copy;
  }

  alignas(64) std::array<std::array<T, Source::most_copied + 2 * segment_margin>, most_rows> ring_;
  alignas(64) std::array<T, Source::most_copied> ragged_;
  /// Each row stands twice, a window apart, so that any window's rows lie side by side.
  std::array<const T*, std::size_t{2} * most_rows> rows_{};
  const T* in_;
  int oldest_ = 0;
  ImageShape shape_;
  int radius_;
  Range columns_;
  bool copies_;
};

/// Calls `body(rows, out, count)` for every segment of the image, on all useful threads. Where the source
/// converts its samples, the calls go down one strip after another, and each strip has a copy of `body` to
/// itself.
template <Border Rule, class Source = Copied<std::uint8_t, 15>, class Body>
void for_each_segment(const std::uint8_t* in, std::uint8_t* out, ImageShape shape, int radius,
                      const Body& body) {
  using T = Source::Sample;
  using Columns = Descent<Rule, Source>;
  const T* from = samples_of<T>(in);
  const int length = shape.row_samples();
  const auto walk = [&](Range band, Body own, auto&&... descents) {
    for (int y = band.begin - radius; y < band.end + radius; ++y) {
      // From left to right, or the right side would wait for memory that nothing has asked for yet.
      for (Columns* columns : {&descents...}) {
        columns->take_in(y);
        if (y - radius >= band.begin)
          columns->give_to(own, samples_of<T>(out) + row_start(y - radius, length));
      }
    }
  };
  for_each_band(shape.height, shape.bytes(), [&](Range band) {
    if constexpr (Source::inputs_each == 1) {
      if (length + 2 * radius * shape.channels <= narrow_pitch)
        return walk_narrow_rows<Rule, Source::most_radius, segment_length<T>, segment_unit>(
            from, samples_of<T>(out), shape, radius, band, body);
    }
    if (Source::inputs_each == 1 && length > Source::most_copied) {
      const int right = (length - segment_margin) / segment_unit * segment_unit;
      return walk(band, body, Columns(from, shape, radius, {0, segment_margin}, true),
                  Columns(from, shape, radius, {segment_margin, right}, false),
                  Columns(from, shape, radius, {right, length}, true));
    }
    const int strips = ceil_div(length, Source::most_copied);
    for (int strip = 0; strip < strips; ++strip)
      walk(band, body, Columns(from, shape, radius, piece(length, strip, strips, segment_unit), true));
  });
}

}  // namespace photofinish::cpu
