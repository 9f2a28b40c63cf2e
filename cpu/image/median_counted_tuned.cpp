// A large median, in the same time for any window. Each column keeps, for every level, how many of its
// samples are no higher. The counts of a window are those of the one before it, plus one column and less
// another. The median is then the number of levels whose count is at most half: all in vectors, and with no
// branch.
#include <array>

#include "cpu/image/deep.hpp"
#include "operators/median.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/image/median_counted_tuned.cpp"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace photofinish::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Bytes = hn::CappedTag<std::int8_t, 64>;
using Words = hn::CappedTag<std::int16_t, 32>;

constexpr int level_count = 256;
constexpr int strip_columns = 256;
using Column = std::array<std::int8_t, level_count>;

/// From 256 − v on, it has a one for each level that v is no higher than.
constexpr auto steps = [] {
  std::array<std::int8_t, std::size_t{2} * level_count> all{};
  std::fill(all.begin() + level_count, all.end(), 1);
  return all;
}();

HWY_INLINE void exchange(Column& column, int leaving, int entering) {
  for (std::size_t i = 0; i < level_count; i += hn::Lanes(Bytes())) {
    const auto change = hn::Sub(hn::LoadU(Bytes(), &steps[level_count - entering + i]),
                                hn::LoadU(Bytes(), &steps[level_count - leaving + i]));
    hn::Store(hn::Add(hn::Load(Bytes(), &column[i]), change), Bytes(), &column[i]);
  }
}

/// Moves the window by a column, and returns its median.
HWY_INLINE int slide(std::int16_t* HWY_RESTRICT counts, const Column& leaving, const Column& entering,
                     int half) {
  const hn::Rebind<std::int8_t, Words> narrow;
  std::size_t above = 0;
#pragma GCC unroll 32
  for (std::size_t i = 0; i < level_count; i += hn::MaxLanes(Words())) {
    const auto change =
        hn::PromoteTo(Words(), hn::Sub(hn::Load(narrow, &entering[i]), hn::Load(narrow, &leaving[i])));
    const auto count = hn::Add(hn::Load(Words(), counts + i), change);
    hn::Store(count, Words(), counts + i);
    above += hn::CountTrue(Words(), hn::Gt(count, hn::Set(Words(), static_cast<std::int16_t>(half))));
  }
  return level_count - static_cast<int>(above);
}

/// For one channel, to whose first sample `in` and `out` point.
HWY_FLATTEN void median_strip(const std::uint8_t* in, std::uint8_t* out, ImageShape shape, int window,
                              Range band, Range pixels) {
  const int radius = window / 2;
  const auto row = [&](int y) {
    return in + row_start(inside<Border::replicate>(y, shape.height), shape.row_samples());
  };
  alignas(64) std::array<Column, strip_columns + max_median_window> columns;
  alignas(64) static constexpr Column none{};
  const int count = pixels.size() + 2 * radius;
  const auto sample = [&](int i) {
    return inside<Border::replicate>(pixels.begin - radius + i, shape.width) * shape.channels;
  };
  std::fill_n(columns.begin(), count, none);
  for (int y = band.begin - radius; y < band.begin + radius; ++y) {
    for (int i = 0; i < count; ++i) exchange(columns[i], level_count, row(y)[sample(i)]);
  }
  for (int y = band.begin; y < band.end; ++y) {
    const std::uint8_t* leaving = row(y - radius - 1);
    const std::uint8_t* entering = row(y + radius);
    std::uint8_t* to = out + row_start(y, shape.row_samples());
    alignas(64) std::array<std::int16_t, level_count> counts{};
    for (int i = 0; i < count; ++i) {
      exchange(columns[i], y == band.begin ? level_count : leaving[sample(i)], entering[sample(i)]);
      const int median =
          slide(counts.data(), i < window ? none : columns[i - window], columns[i], window * window / 2);
      if (i >= 2 * radius)
        to[row_start(pixels.begin + i - 2 * radius, shape.channels)] = static_cast<std::uint8_t>(median);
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
