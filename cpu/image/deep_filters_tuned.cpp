// The blur and any linear filter, for 16-bit and float samples, in 32-bit lanes.
#include "cpu/image/segments.hpp"
#include "cpu/image/special.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/image/deep_filters_tuned.cpp"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace photofinish::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, 16>;
using Wide = hn::CappedTag<std::uint32_t, 16>;
using Halves = hn::Rebind<std::uint16_t, Wide>;
using Signed = hn::Rebind<std::int32_t, Wide>;
constexpr int lanes = static_cast<int>(hn::MaxLanes(Floats()));

HWY_INLINE auto load(const float* from) { return hn::LoadU(Floats(), from); }
HWY_INLINE auto load(const std::uint32_t* from) { return hn::LoadU(Wide(), from); }
HWY_INLINE auto load(const std::uint16_t* from) { return hn::PromoteTo(Wide(), hn::LoadU(Halves(), from)); }

/// The taps are symmetric, so each pair of neighbours shares a multiplication. `taps` points to the middle
/// one.
template <class Weight, class At>
HWY_INLINE auto weighted_sum(const Weight* taps, auto radius, const At& at) {
  const hn::CappedTag<Weight, 16> tag;
  auto sum = hn::Mul(at(0), hn::Set(tag, taps[0]));
  for (int i = 1; i <= radius; ++i)
    sum = hn::Add(sum, hn::Mul(hn::Add(at(-i), at(i)), hn::Set(tag, taps[i])));
  return sum;
}

/// Down, and then across. With taps of 16 bits the second sum needs 48, and is taken in two halves.
template <class Arithmetic, class T>
HWY_NOINLINE void blur_row(const T* const* rows, T* HWY_RESTRICT out, int count, int channels,
                           const BlurTaps& taps, auto radius) {
  using Between = Arithmetic::Between;
  std::array<Between, max_blur_window / 2 + 1> weights{};
  for (int i = 0; i <= radius; ++i) weights[i] = Arithmetic::tap(taps, radius + i);
  alignas(64) Padded<Between, T> storage;
  Between* HWY_RESTRICT line = storage.data() + segment_margin;
  const int reach = round_up<int>(radius * channels, lanes);
  for (int x = -reach; x < count + reach; x += lanes) {
    hn::Store(
        weighted_sum(weights.data(), radius, [&](int dy) HWY_ATTR { return load(rows[radius + dy] + x); }),
        hn::CappedTag<Between, 16>(), line + x);
  }
  for (int x = 0; x < count; x += lanes) {
    const auto at = [&](int dx) HWY_ATTR { return load(line + (x + dx * channels)); };
    if constexpr (is_float<T>) {
      hn::StoreU(weighted_sum(weights.data(), radius, at), Floats(), out + x);
    } else {
      auto sum = hn::Set(Wide(), 32768);
      if constexpr (sizeof(typename Arithmetic::Sum) == 4) {
        sum = hn::Add(sum, weighted_sum(weights.data(), radius, at));
      } else {
        const auto highs =
            weighted_sum(weights.data(), radius, [&](int dx) HWY_ATTR { return hn::ShiftRight<16>(at(dx)); });
        const auto lows = weighted_sum(weights.data(), radius, [&](int dx) HWY_ATTR {
          return hn::And(at(dx), hn::Set(Wide(), 0xffff));
        });
        sum = hn::Add(sum, hn::Add(highs, hn::ShiftRight<16>(lows)));
      }
      hn::StoreU(hn::DemoteTo(Halves(), hn::BitCast(Signed(), hn::ShiftRight<16>(sum))), Halves(), out + x);
    }
  }
}

void blur_deep_vectors(Input in, Output out, ImageShape shape, const BlurTaps& taps) {
  const auto run = [&]<class Arithmetic, class T = Arithmetic::Sample>(Arithmetic) {
    for_each_segment<Border::reflect_101, Copied<T, max_blur_window / 2>>(
        in.data(), out.data(), shape, taps.window / 2, [&](const T* const* rows, T* to, int count) {
          if (taps.window == 3)
            return blur_row<Arithmetic>(rows, to, count, shape.channels, taps,
                                        std::integral_constant<int, 1>());
          if (taps.window == 5)
            return blur_row<Arithmetic>(rows, to, count, shape.channels, taps,
                                        std::integral_constant<int, 2>());
          blur_row<Arithmetic>(rows, to, count, shape.channels, taps, taps.window / 2);
        });
  };
  if (shape.depth == Depth::f32) return run(BlurArithmetic<float>());
  taps.are_coarse() ? run(BlurArithmetic<std::uint16_t, 8>()) : run(BlurArithmetic<std::uint16_t>());
}

/// Four vectors at a time, so that no sum waits for the one before it.
template <class T>
HWY_NOINLINE void convolve_row(const T* const* rows, T* HWY_RESTRICT out, int count, int channels,
                               const ConvolveTaps& taps, auto window) {
  constexpr int group = 4;
  for (int x = 0; x < count; x += group * lanes) {
    // NOLINTNEXTLINE(*-avoid-c-arrays): std::array would drop the attributes of the type
    hn::Vec<Floats> sums[group] = {hn::Zero(Floats()), hn::Zero(Floats()), hn::Zero(Floats()),
                                   hn::Zero(Floats())};
    for (int dy = 0; dy < window; ++dy) {
      for (int dx = 0; dx < window; ++dx) {
        const T* from = rows[dy] + (x + (dx - window / 2) * channels);
        const auto weight = hn::Set(Floats(), taps.weight[dy][dx]);
        for (auto& sum : sums) {
          if constexpr (is_float<T>) {
            sum = hn::MulAdd(load(from), weight, sum);
          } else {
            sum = hn::MulAdd(hn::ConvertTo(Floats(), hn::BitCast(Signed(), load(from))), weight, sum);
          }
          from += lanes;
        }
      }
    }
    for (int i = 0; i < group; ++i) {
      if constexpr (is_float<T>) {
        hn::StoreU(sums[i], Floats(), out + (x + i * lanes));
      } else {
        hn::StoreU(hn::DemoteTo(Halves(), hn::NearestInt(sums[i])), Halves(), out + (x + i * lanes));
      }
    }
  }
}

void convolve_deep_vectors(Input in, Output out, ImageShape shape, const ConvolveTaps& taps) {
  with_deep_sample(shape, [&]<class T>(T) {
    for_each_segment<Border::reflect_101, Copied<T, max_convolve_window / 2>>(
        in.data(), out.data(), shape, taps.window / 2, [&](const T* const* rows, T* to, int count) {
          if (taps.window == 3)
            return convolve_row(rows, to, count, shape.channels, taps, std::integral_constant<int, 3>());
          convolve_row(rows, to, count, shape.channels, taps, taps.window);
        });
  });
}

}  // namespace
}  // namespace photofinish::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace photofinish::cpu {

HWY_EXPORT(blur_deep_vectors);
HWY_EXPORT(convolve_deep_vectors);

void blur_deep(Input in, Output out, ImageShape shape, const BlurTaps& taps) {
  HWY_DYNAMIC_DISPATCH(blur_deep_vectors)(in, out, shape, taps);
}

void convolve_deep(Input in, Output out, ImageShape shape, const ConvolveTaps& taps) {
  HWY_DYNAMIC_DISPATCH(convolve_deep_vectors)(in, out, shape, taps);
}

}  // namespace photofinish::cpu
#endif
