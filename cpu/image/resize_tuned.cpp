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

}  // namespace
}  // namespace photofinish::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace photofinish::cpu {

namespace {

/// A band's blended row, with room for one more pixel, in whole cache lines.
std::size_t row_scratch(const Resize& resize) { return round_up(resize.in.row_samples() + 3, 32) / 2; }

}  // namespace

HWY_EXPORT(blend_down);
HWY_EXPORT(blend_across);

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
    auto* row = reinterpret_cast<std::uint16_t*>(&scratch[row_scratch(resize) * omp_get_thread_num()]);
    for (int y = band.begin; y < band.end; ++y) {
      const Blend rows = resize.down.at(y);
      HWY_DYNAMIC_DISPATCH(blend_down)(&in[row_start(rows.first, length)],
                                       &in[row_start(rows.second, length)], rows.weight, row, length);
      HWY_DYNAMIC_DISPATCH(blend_across)(row, firsts, weights, resize.in.channels,
                                         &out[row_start(y, out_length)], out_length);
    }
  });
}

}  // namespace photofinish::cpu
#endif
