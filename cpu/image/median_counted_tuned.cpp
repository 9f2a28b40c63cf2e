// A large median, in much the same time for any window (after Perreault and Hébert).
//
// Each column keeps, for each of 16 coarse levels, how many of its samples are no higher; and the same for
// the 16 fine levels within each. The counts of a window are those of the one before it, plus one column and
// less another. The median's coarse level is then the number of counts that are at most half, which takes one
// comparison of vectors. Only that level's fine counts are brought up to date.
#include <array>

#include "cpu/image/special.hpp"
#include "operators/median.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/image/median_counted_tuned.cpp"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace photofinish::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Bytes = hn::CappedTag<std::int8_t, 16>;
using Words = hn::CappedTag<std::int16_t, 16>;

constexpr int levels = 16;
constexpr int strip_columns = 512;
constexpr int most_columns = strip_columns + max_median_window;
using Column = std::array<std::int8_t, levels>;

/// From 16 − v on, it has a one for each level that v is no higher than.
constexpr auto steps = [] {
  std::array<std::int8_t, std::size_t{2} * levels> all{};
  std::fill(all.begin() + levels, all.end(), 1);
  return all;
}();

template <bool Enters>
HWY_INLINE void count_in(Column& column, int level) {
  for (std::size_t i = 0; i < levels; i += hn::Lanes(Bytes())) {
    const auto step = hn::LoadU(Bytes(), &steps[levels - level + i]);
    const auto counts = hn::Load(Bytes(), &column[i]);
    hn::Store(Enters ? hn::Add(counts, step) : hn::Sub(counts, step), Bytes(), &column[i]);
  }
}

struct Columns {
  alignas(64) std::array<Column, most_columns> coarse{};
  alignas(64) std::array<std::array<Column, most_columns>, levels> fine{};

  template <bool Enters>
  HWY_INLINE void count(int column, int sample) {
    count_in<Enters>(coarse[column], sample / levels);
    count_in<Enters>(fine[sample / levels][column], sample % levels);
  }
};

/// The sums of a window's columns, for 16 levels.
class WindowCounts {
 public:
  /// To the window that starts at column `first`: by steps if that is near, and else afresh.
  HWY_INLINE void move_to(int first, const Column* columns, int window) {
    const hn::Rebind<std::int8_t, Words> narrow;
    for (std::size_t i = 0; i < levels; i += hn::MaxLanes(Words())) {
      const auto at = [&](int column) HWY_ATTR { return hn::Load(narrow, &columns[column][i]); };
      auto sums = hn::Zero(Words());
      if (first - first_ > window / 2) {
        for (int x = first; x < first + window; ++x) sums = hn::Add(sums, hn::PromoteTo(Words(), at(x)));
      } else {
        sums = hn::Load(Words(), &counts_[i]);
        for (int x = first_; x < first; ++x)
          sums = hn::Add(sums, hn::PromoteTo(Words(), hn::Sub(at(x + window), at(x))));
      }
      hn::Store(sums, Words(), &counts_[i]);
    }
    first_ = first;
  }

  /// The lowest level at which more than so many are counted.
  [[nodiscard]] HWY_INLINE int level_past(int count) const {
    std::size_t above = 0;
    for (std::size_t i = 0; i < levels; i += hn::MaxLanes(Words()))
      above += hn::CountTrue(Words(), hn::Gt(hn::Load(Words(), &counts_[i]),
                                             hn::Set(Words(), static_cast<std::int16_t>(count))));
    return levels - static_cast<int>(above);
  }

  [[nodiscard]] int below(int level) const { return level == 0 ? 0 : counts_[level - 1]; }

 private:
  alignas(32) std::array<std::int16_t, levels> counts_{};
  int first_ = -max_median_window;
};

/// For one channel, to whose first sample `in` and `out` point.
HWY_FLATTEN void median_strip(const std::uint8_t* in, std::uint8_t* out, ImageShape shape, int window,
                              Range band, Range pixels) {
  const int radius = window / 2;
  const int half = window * window / 2;
  const int count = pixels.size() + 2 * radius;
  std::array<int, most_columns> samples{};
  for (int i = 0; i < count; ++i)
    samples[i] = inside<Border::replicate>(pixels.begin - radius + i, shape.width) * shape.channels;
  const auto row = [&](int y) {
    return in + row_start(inside<Border::replicate>(y, shape.height), shape.row_samples());
  };
  Columns columns;
  for (int y = band.begin - radius - 1; y < band.begin + radius; ++y) {
    const std::uint8_t* entering = row(y);
    for (int i = 0; i < count; ++i) columns.count<true>(i, entering[samples[i]]);
  }
  for (int y = band.begin; y < band.end; ++y) {
    const std::uint8_t* leaving = row(y - radius - 1);
    const std::uint8_t* entering = row(y + radius);
    for (int i = 0; i < count; ++i) {
      columns.count<false>(i, leaving[samples[i]]);
      columns.count<true>(i, entering[samples[i]]);
    }
    std::uint8_t* to = out + row_start(y, shape.row_samples()) + row_start(pixels.begin, shape.channels);
    WindowCounts coarse;
    std::array<WindowCounts, levels> fine;
    for (int x = 0; x < pixels.size(); ++x, to += shape.channels) {
      coarse.move_to(x, columns.coarse.data(), window);
      const int level = coarse.level_past(half);
      fine[level].move_to(x, columns.fine[level].data(), window);
      *to = static_cast<std::uint8_t>(levels * level + fine[level].level_past(half - coarse.below(level)));
    }
  }
}

}  // namespace
}  // namespace photofinish::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace photofinish::cpu {

HWY_EXPORT(median_strip);

void median_counted(Input in, Output out, ImageShape shape, int window) {
  constexpr int work_for_a_sample = 16;
  const int strips = ceil_div(shape.width, HWY_STATIC_DISPATCH(strip_columns));
  // A band begins by counting a whole window of rows, so they are cut only as far as the threads need.
  const int bands =
      std::min(shape.height, ceil_div(useful_parts(work_for_a_sample * shape.samples()), strips));
  for_each_part(strips * bands, [&](int part) {
    for (int channel = 0; channel < shape.channels; ++channel) {
      HWY_DYNAMIC_DISPATCH(median_strip)(&in[channel], &out[channel], shape, window,
                                         piece(shape.height, part / strips, bands),
                                         piece(shape.width, part % strips, strips));
    }
  });
}

}  // namespace photofinish::cpu
#endif
