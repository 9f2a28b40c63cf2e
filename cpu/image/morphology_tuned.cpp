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

/// For `Rows` output rows at a time, which are at most as many as the window has.
template <class T, bool Greatest, int Rows>
class Extremes {
 public:
  Extremes(ImageShape shape, int window) : shape_(shape), window_(window) {}

  HWY_FLATTEN void apply(const T* in, T* out, Range band) {
    const int length = shape_.row_samples();
    const int reach = window_ / 2 * shape_.channels;
    const int segments = ceil_div(length, longest);
    for (int y = band.begin; y < band.end; y += Rows) {
      std::array<const T*, max_morphology_window + Rows> rows{};
      for (int i = 0; i < window_ + Rows - 1; ++i)
        rows[i] = in + row_start(inside<Border::replicate>(y + i - window_ / 2, shape_.height), length);
      for (int segment = 0; segment < segments; ++segment) {
        const Range columns = piece(length, segment, segments, 64);
        const Range real{std::max(columns.begin - reach, 0), std::min(columns.end + reach, length)};
        const int origin = columns.begin - margin;  // The sample at which a line starts.
        down(rows.data(), real, origin);
        for (int i = 0; i < Rows && y + i < band.end; ++i) {
          T* line = lines_[i].data();
          for (int x = real.begin - 1; x >= columns.begin - reach; --x)
            line[x - origin] = line[x + shape_.channels - origin];
          for (int x = real.end; x < columns.end + reach; ++x)
            line[x - origin] = line[x - shape_.channels - origin];
          across(line + margin - reach, out + row_start(y + i, length) + columns.begin, columns.size());
        }
      }
    }
  }

 private:
  static constexpr int longest = 4096 / sizeof(T);  ///< Of a segment.
  static constexpr int margin = round_up(3 * max_morphology_window / 2, 64);
  using Line = std::array<T, longest + 2 * margin>;

  HWY_INLINE static auto better(auto first, auto second) {
    return Greatest ? hn::Max(first, second) : hn::Min(first, second);
  }

  /// Each line is the best of the common rows, of some above them, and of some below.
  HWY_INLINE void down(const T* const* rows, Range real, int origin) {
    const int window = window_;
    for_each_vector<T>(real, [&](auto tag, int x) HWY_ATTR {
      std::array<hn::Vec<decltype(tag)>, Rows> above{};
      auto common = hn::LoadU(tag, rows[Rows - 1] + x);
      for (int y = Rows; y < window; ++y) common = better(common, hn::LoadU(tag, rows[y] + x));
      above[Rows - 1] = common;
      UNROLLED
      for (int i = Rows - 2; i >= 0; --i) above[i] = better(above[i + 1], hn::LoadU(tag, rows[i] + x));
      hn::StoreU(above[0], tag, &lines_[0][x - origin]);
      UNROLLED
      for (int i = 1; i < Rows; ++i) {
        common = better(common, hn::LoadU(tag, rows[window - 1 + i] + x));
        hn::StoreU(better(above[i], common), tag, &lines_[i][x - origin]);
      }
    });
  }

  HWY_INLINE void across(T* from, T* to, int count) {
    T* spare = spare_.data();
    int span = 1;
    for (; 3 * span < window_; span *= 3) {
      combine(from, spare, count + (window_ - 3 * span) * shape_.channels, span, 2 * span);
      std::swap(from, spare);
    }
    combine(from, to, count, (window_ - span) / 2, window_ - span);
  }

  /// Of each sample and those two so many pixels to its right.
  HWY_INLINE void combine(const T* from, T* to, int count, int near, int far) const {
    const T* second = from + row_start(near, shape_.channels);
    const T* third = from + row_start(far, shape_.channels);
    for_each_vector<T>({0, count}, [=](auto tag, int x) HWY_ATTR {
      hn::StoreU(
          better(hn::LoadU(tag, from + x), better(hn::LoadU(tag, second + x), hn::LoadU(tag, third + x))),
          tag, to + x);
    });
  }

  alignas(64) std::array<Line, Rows> lines_;
  alignas(64) Line spare_;
  ImageShape shape_;
  int window_;
};

void morphology_band(Input in, Output out, ImageShape shape, Morphology morphology, Range band) {
  with_sample(shape, [&]<class T>(T) {
    const auto run = [&]<int Rows>(std::integral_constant<int, Rows>) {
      const T* from = samples_of<T>(in.data());
      T* to = samples_of<T>(out.data());
      morphology.dilates ? Extremes<T, true, Rows>(shape, morphology.window).apply(from, to, band)
                         : Extremes<T, false, Rows>(shape, morphology.window).apply(from, to, band);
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
