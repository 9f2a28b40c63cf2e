// Medians by sorting networks, one in each lane. Each column of the window is sorted once, for all the
// outputs that it belongs to, and an output only merges its columns.
#include "cpu/image/image.hpp"
#include "cpu/image/segments.hpp"
#include "operators/sorting_network.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/image/median_tuned.cpp"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace photofinish::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Bytes = hn::CappedTag<std::uint8_t, 64>;
using Vector = hn::Vec<Bytes>;

struct Exchange {
  void operator()(Vector& low, Vector& high) const {
    const Vector smaller = hn::Min(low, high);
    high = hn::Max(low, high);
    low = smaller;
  }
};

template <int Size>
HWY_FLATTEN void median_within(WindowRows rows, std::uint8_t* HWY_RESTRICT out, int count, int channels) {
  constexpr int area = Size * Size;
  const Bytes bytes;
  const int lanes = static_cast<int>(hn::Lanes(bytes));
  alignas(64) std::array<Padded<std::uint8_t>, Size> by_rank;
  std::array<Vector, area> values;
  std::array<Vector, area> sorted;

  const int reach = round_up(Size / 2 * channels, lanes);
  for (int x = -reach; x < count + reach; x += lanes) {
    UNROLLED
    for (int y = 0; y < Size; ++y) values[y] = hn::Load(bytes, rows[y] + x);
    Sorter<Size>::sort(values.data(), sorted.data(), Exchange());
    UNROLLED
    for (int rank = 0; rank < Size; ++rank)
      hn::Store(sorted[rank], bytes, &by_rank[rank][segment_margin + x]);
  }
  for (int x = 0; x < count; x += lanes) {
    UNROLLED
    for (int i = 0; i < area; ++i) {
      values[i] = hn::LoadU(bytes, &by_rank[i % Size][segment_margin + x + (i / Size - Size / 2) * channels]);
    }
    Sorter<area, Size>::sort(values.data(), sorted.data(), Exchange());
    hn::StoreU(sorted[area / 2], bytes, out + x);
  }
}

void median_vectors(WindowRows rows, std::uint8_t* out, int count, int channels, int window) {
  if (window == 3) return median_within<3>(rows, out, count, channels);
  if (window == 5) return median_within<5>(rows, out, count, channels);
  median_within<7>(rows, out, count, channels);
}

}  // namespace
}  // namespace photofinish::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace photofinish::cpu {

HWY_EXPORT(median_vectors);

void median_tuned(Input in, Output out, ImageShape shape, int window) {
  for_each_segment<Border::replicate>(
      in.data(), out.data(), shape, window / 2, [&](WindowRows rows, std::uint8_t* to, int count) {
        HWY_DYNAMIC_DISPATCH(median_vectors)(rows, to, count, shape.channels, window);
      });
}

}  // namespace photofinish::cpu
#endif
