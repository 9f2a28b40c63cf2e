// Medians by sorting networks, one in each lane. Each column of the window is sorted once, for all the
// outputs that it belongs to, and an output only merges its columns. A 3×3 window is so little work
// that memory sets the pace, so it is read straight from the image, along whole rows.
#include "cpu/image/segments.hpp"
#include "cpu/image/special.hpp"
#include "operators/median.hpp"
#include "operators/sorting_network.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/image/median_tuned.cpp"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace photofinish::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
template <class T>
using Wide = hn::CappedTag<T, 64 / sizeof(T)>;

struct Exchange {
  template <class Lanes>
  void operator()(Lanes& low, Lanes& high) const {
    const Lanes smaller = hn::Min(low, high);
    high = hn::Max(low, high);
    low = smaller;
  }
};

/// Two rows of output, whose 3×3 windows share two of their four rows of input.
template <class T>
struct RowPair {
  std::array<const T*, 4> in;
  std::array<T*, 2> out;
};

/// The samples beside `x` lie `left` before it and `right` after it.
template <class Tag, class T>
HWY_INLINE void medians_of_nine(Tag tag, const RowPair<T>& rows, int x, int left, int right) {
  using Three = std::array<hn::Vec<Tag>, 3>;
  const auto in_order = [](Three values) {
    Three sorted{};  // Without braces, a constructor is called that is not compiled for NEON.
    Sorter<3>::sort(values.data(), sorted.data(), Exchange());
    return sorted;
  };
  const auto row = [&](int y) {
    const T* at = rows.in[y] + x;
    return in_order({hn::LoadU(tag, at - left), hn::LoadU(tag, at), hn::LoadU(tag, at + right)});
  };
  const Three a = row(1);
  const Three b = row(2);
  // Of three sorted rows, only the largest low, the middle middle and the smallest high can be the median.
  const auto median_with = [&](const Three& c) {
    return in_order({hn::Max(hn::Max(a[0], b[0]), c[0]), in_order({a[1], b[1], c[1]})[1],
                     hn::Min(hn::Min(a[2], b[2]), c[2])})[1];
  };
  hn::StoreU(median_with(row(0)), tag, rows.out[0] + x);
  hn::StoreU(median_with(row(3)), tag, rows.out[1] + x);
}

template <class T>
HWY_NOINLINE HWY_FLATTEN void median_3_rows(RowPair<T> rows, int length, int channels) {
  constexpr int ahead = 1024 / sizeof(T);
  const int end = length - channels;
  const auto inner = [&](auto tag) {
    const int lanes = static_cast<int>(hn::Lanes(tag));
    if (end - channels < lanes) return false;
    for (int x = channels; x < end; x += lanes) {
      for (const T* later : {rows.in[2], rows.in[3]}) __builtin_prefetch(later + x + ahead);
      // The last vector overlaps the one before it.
      medians_of_nine(tag, rows, std::min(x, end - lanes), channels, channels);
    }
    return true;
  };
  const hn::CappedTag<T, 1> single;
  if (!inner(Wide<T>()) && !inner(hn::CappedTag<T, 16 / sizeof(T)>())) inner(single);
  const int inwards = std::min(channels, end);
  for (int x = 0; x < channels; ++x) {
    medians_of_nine(single, rows, x, 0, inwards);
    medians_of_nine(single, rows, end + x, inwards, 0);
  }
}

template <class T>
void median_3_band(const T* in, T* out, ImageShape shape, Range band) {
  const int length = shape.row_samples();
  const auto start = [&](int y) { return row_start(inside<Border::replicate>(y, shape.height), length); };
  for (int y = band.begin; y < band.end; y += 2) {
    const bool alone = y + 1 == band.end;  // It is then its own partner, with the same rows in another order.
    median_3_rows<T>(
        {{in + start(y - 1), in + start(y), in + start(y + 1), in + start(alone ? y - 1 : y + 2)},
         {out + start(y), out + start(alone ? y : y + 1)}},
        length, shape.channels);
  }
}

template <int Size, class T>
HWY_NOINLINE HWY_FLATTEN void median_within(const T* const* rows, T* HWY_RESTRICT out, int count,
                                            int channels) {
  constexpr int area = Size * Size;
  using Vector = hn::Vec<Wide<T>>;
  const Wide<T> wide;
  const int lanes = static_cast<int>(hn::Lanes(wide));
  alignas(64) std::array<Padded<T>, Size> by_rank;
  std::array<Vector, area> values{};
  std::array<Vector, area> sorted{};

  const int reach = round_up(Size / 2 * channels, lanes);
  for (int x = -reach; x < count + reach; x += lanes) {
    UNROLLED
    for (int y = 0; y < Size; ++y) values[y] = hn::LoadU(wide, rows[y] + x);
    Sorter<Size>::sort(values.data(), sorted.data(), Exchange());
    UNROLLED
    for (int rank = 0; rank < Size; ++rank) hn::Store(sorted[rank], wide, &by_rank[rank][segment_margin + x]);
  }
  for (int x = 0; x < count; x += lanes) {
    UNROLLED
    for (int i = 0; i < area; ++i) {
      values[i] = hn::LoadU(wide, &by_rank[i % Size][segment_margin + x + (i / Size - Size / 2) * channels]);
    }
    Sorter<area, Size>::sort(values.data(), sorted.data(), Exchange());
    hn::StoreU(sorted[area / 2], wide, out + x);
  }
}

template <int Size, class T>
void median_in_segments(Input in, Output out, ImageShape shape) {
  for_each_segment<Border::replicate, Copied<T, Size / 2>>(
      in.data(), out.data(), shape, Size / 2,
      [&](const T* const* rows, T* to, int count) { median_within<Size>(rows, to, count, shape.channels); });
}

void median_sorted(Input in, Output out, ImageShape shape, int window) {
  if (window == max_sorted_window) return median_in_segments<max_sorted_window, std::uint8_t>(in, out, shape);
  with_sample(shape, [&]<class T>(T) {
    if (window == 5) return median_in_segments<5, T>(in, out, shape);
    for_each_band(shape.height, shape.bytes(), [&](Range band) {
      median_3_band(samples_of<T>(in.data()), samples_of<T>(out.data()), shape, band);
    });
  });
}

}  // namespace
}  // namespace photofinish::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace photofinish::cpu {

HWY_EXPORT(median_sorted);

void median_tuned(Input in, Output out, ImageShape shape, int window) {
  if (window > max_sorted_window) return median_counted(in, out, shape, window);
  HWY_DYNAMIC_DISPATCH(median_sorted)(in, out, shape, window);
}

}  // namespace photofinish::cpu
#endif
