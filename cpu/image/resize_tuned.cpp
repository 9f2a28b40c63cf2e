// Resizing down first and across second. Nothing is rounded in between, so the order is free, and this way
// the pass that has to gather its samples runs once for each output row.
#include "cpu/image/image.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/image/resize_tuned.cpp"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace photofinish::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Words = hn::CappedTag<std::uint16_t, 32>;
using Integers = hn::CappedTag<std::int32_t, 16>;

void blend_down(const std::uint8_t* upper, const std::uint8_t* lower, int weight,
                std::uint16_t* HWY_RESTRICT out, int count) {
  const Words words;
  const hn::Rebind<std::uint8_t, Words> bytes;
  const int lanes = static_cast<int>(hn::Lanes(words));
  const auto weighted = [&](const std::uint8_t* from, int by) HWY_ATTR {
    return hn::Mul(hn::PromoteTo(words, hn::LoadU(bytes, from)), hn::Set(words, by));
  };
  int x = 0;
  for (; x + lanes <= count; x += lanes) {
    hn::StoreU(hn::Add(weighted(upper + x, 256 - weight), weighted(lower + x, weight)), words, out + x);
  }
  for (; x < count; ++x) out[x] = mix(upper[x], lower[x], weight);
}

/// Where both neighbours are the same, the second has no weight, so the one after may stand in for it.
void blend_across(const std::uint16_t* row, const std::int32_t* firsts, const std::int32_t* weights,
                  int channels, std::uint8_t* HWY_RESTRICT out, int count) {
  const Integers integers;
  const hn::Rebind<std::uint8_t, Integers> bytes;
  const int lanes = static_cast<int>(hn::Lanes(integers));
  const auto low_half = hn::Set(integers, 0xffff);
  int x = 0;
  for (; x + lanes <= count; x += lanes) {
    // Each lane fetches two values, which in a grey image are both its neighbours.
    const auto offsets = hn::ShiftLeft<1>(hn::LoadU(integers, firsts + x));
    const auto gather = [&](int from) HWY_ATTR {
      return hn::GatherOffset(integers, reinterpret_cast<const std::int32_t*>(row + from), offsets);
    };
    const auto pair = gather(0);
    const auto first = hn::And(pair, low_half);
    const auto second = hn::And(hn::ShiftRight<16>(channels == 1 ? pair : gather(channels - 1)), low_half);
    const auto sum =
        hn::Add(hn::ShiftLeft<8>(first), hn::Mul(hn::Sub(second, first), hn::LoadU(integers, weights + x)));
    hn::StoreU(hn::DemoteTo(bytes, hn::ShiftRight<16>(hn::Add(sum, hn::Set(integers, 32768)))), bytes,
               out + x);
  }
  for (; x < count; ++x) out[x] = (mix(row[firsts[x]], row[firsts[x] + channels], weights[x]) + 32768) >> 16;
}

/// Deeper samples take the same two passes, in loops that the compiler puts in vectors.
template <class T>
void blend_deep(const T* upper, const T* lower, int weight, std::int32_t* HWY_RESTRICT scratch,
                const std::int32_t* firsts, const Resize& resize, T* HWY_RESTRICT out) {
  using Blended = decltype(blend(T{}, T{}, 0));
  auto* HWY_RESTRICT row = reinterpret_cast<Blended*>(scratch);
  const int length = resize.in.row_samples();
  const int count = resize.out.row_samples();
  const int channels = resize.in.channels;
  for (int x = 0; x < length; ++x) row[x] = blend(upper[x], lower[x], weight);
  std::fill_n(row + length, channels, 0);
  for (int x = 0; x < count; ++x)
    out[x] = blend_again<T>(row[firsts[x]], row[firsts[x] + channels], firsts[count + x]);
}

/// The weights follow the `firsts`.
void resize_row(Input in, Output out, const Resize& resize, int y, std::int32_t* scratch,
                const std::int32_t* firsts) {
  const Blend rows = resize.down.at(y);
  const std::uint8_t* upper = &in[row_start(rows.first, resize.in.row_bytes())];
  const std::uint8_t* lower = &in[row_start(rows.second, resize.in.row_bytes())];
  std::uint8_t* to = &out[row_start(y, resize.out.row_bytes())];
  if (resize.in.depth == Depth::u16) {
    using T = std::uint16_t;
    blend_deep(samples_of<T>(upper), samples_of<T>(lower), rows.weight, scratch, firsts, resize,
               samples_of<T>(to));
  } else if (resize.in.depth == Depth::f32) {
    blend_deep(samples_of<float>(upper), samples_of<float>(lower), rows.weight, scratch, firsts, resize,
               samples_of<float>(to));
  } else {
    auto* row = reinterpret_cast<std::uint16_t*>(scratch);
    const int count = resize.out.row_samples();
    blend_down(upper, lower, rows.weight, row, resize.in.row_samples());
    blend_across(row, firsts, firsts + count, resize.in.channels, to, count);
  }
}

}  // namespace
}  // namespace photofinish::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace photofinish::cpu {

namespace {

/// A band's blended row, with room for one more pixel, in whole cache lines.
std::size_t row_scratch(const Resize& resize) { return round_up(resize.in.row_samples() + 3, 32); }

}  // namespace

HWY_EXPORT(resize_row);

std::size_t resize_tuned_scratch(const Resize& resize) {
  return row_scratch(resize) * omp_get_max_threads() + row_start(2, resize.out.row_samples());
}

void resize_tuned(Input in, Output out, const Resize& resize, std::span<std::int32_t> scratch) {
  const int length = resize.in.row_samples();
  const int out_length = resize.out.row_samples();
  std::int32_t* firsts = &scratch[row_scratch(resize) * omp_get_max_threads()];
  std::int32_t* weights = firsts + out_length;
  for (int sample = 0; sample < out_length; ++sample) {
    const Blend columns = resize.columns(sample);
    firsts[sample] = columns.first;
    weights[sample] = columns.weight;
  }
  for_each_band(resize.out.height, row_start(resize.out.height, length + out_length), [&](Range band) {
    std::int32_t* row = &scratch[row_scratch(resize) * omp_get_thread_num()];
    for (int y = band.begin; y < band.end; ++y)
      HWY_DYNAMIC_DISPATCH(resize_row)(in, out, resize, y, row, firsts);
  });
}

}  // namespace photofinish::cpu
#endif
