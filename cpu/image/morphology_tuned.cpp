// Erosion and dilation, down and then across, a few rows and a segment at a time.
//
// Neighbouring output rows have most of their input rows in common, so those are combined once. Across, the
// extremes of spans of n samples give those of 3n in one step, so a wide window takes only a few.
#include <array>

#include "cpu/image/image.hpp"
#include "operators/border.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/image/morphology_tuned.cpp"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace photofinish::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Calls `step(tag, x)` for vectors that cover the range. The last overlaps the one before it.
template <class T>
HWY_INLINE void for_each_vector(Range range, const auto& step) {
  const hn::CappedTag<T, 64 / sizeof(T)> wide;
  const int lanes = static_cast<int>(hn::Lanes(wide));
  if (range.size() < lanes) {
    for (int x = range.begin; x < range.end; ++x) step(hn::CappedTag<T, 1>(), x);
    return;
  }
  for (int x = range.begin; x < range.end; x += lanes) step(wide, std::min(x, range.end - lanes));
}

template <bool Greatest>
HWY_INLINE auto better(auto first, auto second) {
  return Greatest ? hn::Max(first, second) : hn::Min(first, second);
}

template <class T>
constexpr int longest_segment = 4096 / sizeof(T);
constexpr int margin = round_up(3 * max_morphology_window / 2, 64);

/// A segment of a row, with a margin on either side.
template <class T>
using Line = std::array<T, longest_segment<T> + 2 * margin>;

/// The part of a row that some columns' windows cover.
Range covered(Range columns, ImageShape shape, int window) {
  const int reach = window / 2 * shape.channels;
  return {std::max(columns.begin - reach, 0), std::min(columns.end + reach, shape.row_samples())};
}

/// The pass along a line, which it uses up. Each step takes the best of three spans, so the span triples.
template <class T, bool Greatest>
HWY_NOINLINE HWY_FLATTEN void across(Line<T>& line, T* out_row, Range columns, ImageShape shape, int window) {
  const int channels = shape.channels;
  const int reach = window / 2 * channels;
  const Range real = covered(columns, shape, window);
  T* first = line.data() + margin;
  for (int x = real.begin - columns.begin - 1; x >= -reach; --x) first[x] = first[x + channels];
  for (int x = real.end - columns.begin; x < columns.size() + reach; ++x) first[x] = first[x - channels];

  alignas(64) Line<T> other;
  T* from = first - reach;
  T* spare = other.data();
  // Of each sample and those two so many pixels to its right.
  const auto combine = [&](T* to, int count, int near, int far) HWY_ATTR {
    for_each_vector<T>({0, count}, [to, own = from, second = from + row_start(near, channels),
                                    third = from + row_start(far, channels)](auto tag, int x) HWY_ATTR {
      const auto right = better<Greatest>(hn::LoadU(tag, second + x), hn::LoadU(tag, third + x));
      hn::StoreU(better<Greatest>(hn::LoadU(tag, own + x), right), tag, to + x);
    });
  };
  int span = 1;
  for (; 3 * span < window; span *= 3) {
    combine(spare, columns.size() + (window - 3 * span) * channels, span, 2 * span);
    std::swap(from, spare);
  }
  combine(out_row + columns.begin, columns.size(), (window - span) / 2, window - span);
}

/// The pass down, into lines that start at the sample `origin`. Each is the best of the rows that all have in
/// common, of some above them, and of some below.
template <class T, bool Greatest, std::size_t Rows>
HWY_INLINE void down(const T* const* rows, int window, Range real, int origin,
                     std::array<Line<T>, Rows>& lines) {
  constexpr int last = Rows - 1;
  for_each_vector<T>(real, [&](auto tag, int x) HWY_ATTR {
    std::array<hn::Vec<decltype(tag)>, Rows> above{};
    auto common = hn::LoadU(tag, rows[last] + x);
    for (int y = last + 1; y < window; ++y) common = better<Greatest>(common, hn::LoadU(tag, rows[y] + x));
    above[last] = common;
    UNROLLED
    for (int i = last - 1; i >= 0; --i)
      above[i] = better<Greatest>(above[i + 1], hn::LoadU(tag, rows[i] + x));
    hn::StoreU(above[0], tag, &lines[0][x - origin]);
    UNROLLED
    for (int i = 1; i <= last; ++i) {
      common = better<Greatest>(common, hn::LoadU(tag, rows[window - 1 + i] + x));
      hn::StoreU(better<Greatest>(above[i], common), tag, &lines[i][x - origin]);
    }
  });
}

/// For `Rows` output rows at a time, which are at most as many as the window has.
template <class T, bool Greatest, int Rows>
HWY_NOINLINE HWY_FLATTEN void extremes(const T* in, T* out, ImageShape shape, int window, Range band) {
  const int length = shape.row_samples();
  const int segments = ceil_div(length, longest_segment<T>);
  alignas(64) std::array<Line<T>, Rows> lines;
  for (int y = band.begin; y < band.end; y += Rows) {
    std::array<const T*, max_morphology_window + Rows> rows{};
    for (int i = 0; i < window + Rows - 1; ++i)
      rows[i] = in + row_start(inside<Border::replicate>(y + i - window / 2, shape.height), length);
    for (int segment = 0; segment < segments; ++segment) {
      const Range columns = piece(length, segment, segments, 64);
      down<T, Greatest>(rows.data(), window, covered(columns, shape, window), columns.begin - margin, lines);
      for (int i = 0; i < Rows && y + i < band.end; ++i)
        across<T, Greatest>(lines[i], out + row_start(y + i, length), columns, shape, window);
    }
  }
}

void morphology_band(Input in, Output out, ImageShape shape, Morphology morphology, Range band) {
  with_sample(shape, [&]<class T>(T) {
    const auto run = [&]<int Rows>(std::integral_constant<int, Rows>) {
      (morphology.dilates ? extremes<T, true, Rows>
                          : extremes<T, false, Rows>)(samples_of<T>(in.data()), samples_of<T>(out.data()),
                                                      shape, morphology.window, band);
    };
    if (morphology.window == 3) return run(std::integral_constant<int, 2>());
    morphology.window < 9 ? run(std::integral_constant<int, 4>()) : run(std::integral_constant<int, 8>());
  });
}

}  // namespace
}  // namespace photofinish::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace photofinish::cpu {

HWY_EXPORT(morphology_band);

void morphology_tuned(Input in, Output out, ImageShape shape, Morphology morphology) {
  for_each_band(shape.height, shape.bytes(),
                [&](Range band) { HWY_DYNAMIC_DISPATCH(morphology_band)(in, out, shape, morphology, band); });
}

}  // namespace photofinish::cpu
#endif
