// Erosion and dilation on one segment at a time, down and then across.
//
// Two output rows have all input rows but one in common, so those are combined once. Across, the extremes of
// spans of n samples give those of 3n in one step, so a wide window takes only a few.
#include "cpu/image/image.hpp"
#include "cpu/image/segments.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/image/morphology_tuned.cpp"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace photofinish::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class T, bool Greatest>
class Extremes {
 public:
  Extremes(int window, int channels) : window_(window), channels_(channels) {}

  HWY_NOINLINE void operator()(const T* const* rows, T* HWY_RESTRICT out, int count) {
    const int reach = window_ / 2 * channels_;
    const int first = -round_up(reach, lanes);
    const int end = count + reach;
    T* HWY_RESTRICT common = common_.data() + margin;
    T* HWY_RESTRICT line = line_.data() + margin;
    is_upper_ = !is_upper_;
    for (int x = first; is_upper_ && x < end; x += lanes) {
      auto best = hn::Load(Tag(), rows[1] + x);
      for (int y = 2; y < window_; ++y) best = better(best, hn::Load(Tag(), rows[y] + x));
      hn::Store(best, Tag(), common + x);
    }
    const T* own = rows[is_upper_ ? 0 : window_ - 1];
    for (int x = first; x < end; x += lanes)
      hn::Store(better(hn::Load(Tag(), common + x), hn::Load(Tag(), own + x)), Tag(), line + x);

    int span = 1;
    for (; 3 * span < window_; span *= 3) combine(line + first, line + first, end - first, span, 2 * span);
    combine(line - reach, out, count, (window_ - span) / 2, window_ - span);
  }

 private:
  using Tag = hn::CappedTag<T, 64 / sizeof(T)>;
  static constexpr int lanes = static_cast<int>(hn::MaxLanes(Tag()));
  static constexpr int margin = 256;

  HWY_INLINE static auto better(hn::Vec<Tag> first, hn::Vec<Tag> second) {
    return Greatest ? hn::Max(first, second) : hn::Min(first, second);
  }

  /// Of each sample and those two so many pixels to its right.
  HWY_INLINE void combine(const T* from, T* to, int count, int near, int far) const {
    const T* second = from + static_cast<std::ptrdiff_t>(near) * channels_;
    const T* third = from + static_cast<std::ptrdiff_t>(far) * channels_;
    for (int x = 0; x < count; x += lanes) {
      hn::StoreU(better(hn::LoadU(Tag(), from + x),
                        better(hn::LoadU(Tag(), second + x), hn::LoadU(Tag(), third + x))),
                 Tag(), to + x);
    }
  }

  alignas(64) std::array<T, segment_length<T> + 3 * margin> common_{};
  alignas(64) std::array<T, segment_length<T> + 3 * margin> line_{};
  int window_;
  int channels_;
  bool is_upper_ = false;
};

void morphology_vectors(Input in, Output out, ImageShape shape, Morphology morphology) {
  with_sample(shape, [&]<class T>(T) {
    const auto run = [&](const auto& body) {
      for_each_segment<Border::replicate, Copied<T, max_morphology_window / 2>>(in.data(), out.data(), shape,
                                                                                morphology.window / 2, body);
    };
    morphology.dilates ? run(Extremes<T, true>(morphology.window, shape.channels))
                       : run(Extremes<T, false>(morphology.window, shape.channels));
  });
}

}  // namespace
}  // namespace photofinish::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace photofinish::cpu {

HWY_EXPORT(morphology_vectors);

void morphology_tuned(Input in, Output out, ImageShape shape, Morphology morphology) {
  HWY_DYNAMIC_DISPATCH(morphology_vectors)(in, out, shape, morphology);
}

}  // namespace photofinish::cpu
#endif
