// The box blur from running sums of the columns: for each output row, one row enters them and one leaves.
//
// Across, a running sum would make each lane wait for its neighbour. Instead, short runs of columns are added
// once, and a window is a few of those runs.
#include <algorithm>
#include <array>

#include "cpu/image/image.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/image/box_tuned.cpp"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace photofinish::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class Lane>
using BoxLanes = hn::CappedTag<Lane, 64 / sizeof(Lane)>;

/// Divides the sums of a square of bytes, while they fit 16 bits, by a multiplication and a shift.
class NarrowMean {
 public:
  using Sum = std::uint16_t;
  static constexpr int most_window = 15;

  explicit NarrowMean(int window) {
    const int area = window * window;
    while (2 << shift_ < area) ++shift_;
    const int exact = 65536 << shift_;
    factor_ = static_cast<Sum>((exact + area / 2) / area);
    // A factor that was rounded down is made up for by a larger sum.
    bias_ = static_cast<Sum>(area / 2 + (factor_ * area < exact ? 1 : 0));
  }

  HWY_INLINE void store(hn::Vec<BoxLanes<Sum>> sums, std::uint8_t* to) const {
    const BoxLanes<Sum> words;
    const hn::Rebind<std::uint8_t, BoxLanes<Sum>> bytes;
    const auto scaled = hn::MulHigh(hn::Add(sums, hn::Set(words, bias_)), hn::Set(words, factor_));
    hn::StoreU(hn::TruncateTo(bytes, hn::ShiftRightSame(scaled, shift_)), bytes, to);
  }

 private:
  int shift_ = 0;
  Sum factor_;
  Sum bias_;
};

/// As box_mean().
template <class T>
class WideMean {
 public:
  using Sum = BoxSum<T>;

  explicit WideMean(int window) : scale_(box_scale(window)) {}

  HWY_INLINE void store(hn::Vec<BoxLanes<Sum>> sums, T* to) const {
    const BoxLanes<float> floats;
    if constexpr (is_float<T>) {
      hn::StoreU(hn::Mul(sums, hn::Set(floats, scale_)), floats, to);
    } else {
      const hn::Rebind<T, BoxLanes<float>> samples;
      const auto means = hn::NearestInt(hn::Mul(hn::ConvertTo(floats, sums), hn::Set(floats, scale_)));
      hn::StoreU(hn::DemoteTo(samples, means), samples, to);
    }
  }

 private:
  float scale_;
};

/// One vector of the sum of some lines.
template <class Sum, class Term, std::size_t Count>
HWY_INLINE auto add_lines(const std::array<const Term*, Count>& lines, int x) {
  const auto load = [x](const Term* line) HWY_ATTR {
    const auto terms = hn::LoadU(hn::Rebind<Term, BoxLanes<Sum>>(), line + x);
    if constexpr (std::is_same_v<Sum, Term>) {
      return terms;
    } else {
      return hn::PromoteTo(BoxLanes<Sum>(), terms);
    }
  };
  auto sum = load(lines[0]);
#pragma GCC unroll 8
  for (std::size_t i = 1; i < Count; ++i) sum = hn::Add(sum, load(lines[i]));
  return sum;
}

/// Some columns of the image, on their way down.
template <class T, class Mean>
class BoxStrip {
 public:
  static constexpr int most_columns = 4096;

  BoxStrip(const T* in, ImageShape shape, int window, Range columns)
      : in_(in),
        shape_(shape),
        window_(window),
        reach_(window / 2 * shape.channels),
        columns_(columns),
        real_{std::max(columns.begin - reach_, 0), std::min(columns.end + reach_, shape.row_samples())} {
    for (const Range edge :
         {Range{columns.begin - reach_, real_.begin}, Range{real_.end, columns.end + reach_}}) {
      for (int x = edge.begin; x < edge.end; ++x)
        mirrors_[mirror_count_++] = {x, sample_inside<Border::reflect_101>(x, shape.width, shape.channels)};
    }
    // Whole vectors are read beyond the last column.
    std::fill_n(&sum_at(columns.end + reach_), margin, Term{0});
    std::fill_n(runs_.begin() + columns.size(), 2 * margin, Term{0});
  }

  void descend(Range rows, T* out) {
    const int radius = window_ / 2;
    Term* sums = &sum_at(real_.begin);
    Total* totals = nullptr;
    if constexpr (is_float<T>) {
      totals = doubles_.data();
    } else {
      totals = sums;
    }
    std::fill_n(totals, real_.size(), Total{0});
    for (int y = rows.begin - radius - 1; y < rows.begin + radius; ++y) add_row(totals, row(y), real_.size());
    for (int y = rows.begin; y < rows.end; ++y) {
      slide(row(y + radius), row(y - radius - 1), totals, sums, real_.size());
      for (int i = 0; i < mirror_count_; ++i) sum_at(mirrors_[i].first) = sum_at(mirrors_[i].second);
      T* to = out + row_start(y, shape_.row_samples()) + columns_.begin;
      add_across(to, {row(y + radius + 1), y + 1 < rows.end ? to + shape_.row_samples() : to});
    }
  }

 private:
  using Term = BoxRowSum<T>;
  using Sum = Mean::Sum;
  /// In fp32, the rounding errors of a running sum would pile up.
  using Total = std::conditional_t<is_float<T>, double, Term>;
  static constexpr int margin = 128;

  /// These are fetched during the pass across, which leaves memory idle.
  struct NextRows {
    const T* in;
    const T* out;
  };

  [[nodiscard]] const T* row(int y) const {
    return in_ + row_start(inside<Border::reflect_101>(y, shape_.height), shape_.row_samples()) + real_.begin;
  }
  Term& sum_at(int x) { return sums_[margin + x - columns_.begin]; }

  static void add_row(Total* HWY_RESTRICT totals, const T* row, int count) {
    for (int x = 0; x < count; ++x) totals[x] += row[x];
  }

  HWY_NOINLINE static void slide(const T* HWY_RESTRICT entering, const T* HWY_RESTRICT leaving, Total* totals,
                                 [[maybe_unused]] Term* sums, int count) {
    for (int x = 0; x < count; ++x) {
      totals[x] += static_cast<Total>(entering[x]) - leaving[x];
      if constexpr (is_float<T>) sums[x] = static_cast<float>(totals[x]);
    }
  }

  void add_across(T* out, NextRows next) {
    int run = 1;
    if (window_ > 21) {
      add_runs<5>();
      run = 5;
    } else if (window_ > 5) {
      add_runs<3>();
      run = 3;
    }
    with_constant<3, 9, 2>(window_ / run + window_ % run,
                           [&]<class Terms>(Terms) HWY_ATTR { write_means<Terms::value>(run, out, next); });
  }

  template <int Run>
  HWY_NOINLINE void add_runs() {
    const BoxLanes<Term> terms;
    std::array<const Term*, Run> lines;
    for (int i = 0; i < Run; ++i) lines[i] = &sum_at(columns_.begin - reach_ + i * shape_.channels);
    const int count = columns_.size() + 2 * reach_;
    for (int x = 0; x < count; x += static_cast<int>(hn::Lanes(terms)))
      hn::Store(add_lines<Term>(lines, x), terms, runs_.data() + x);
  }

  /// From whole runs, and the single columns that are left.
  template <int Terms>
  HWY_NOINLINE void write_means(int run, T* out, NextRows next) {
    constexpr int lanes = static_cast<int>(hn::MaxLanes(BoxLanes<Sum>()));
    std::array<const Term*, Terms> lines;
    for (int i = 0, dx = 0; i < Terms; ++i) {
      const bool is_run = run > 1 && dx + run <= window_;
      lines[i] = (is_run ? runs_.data() : &sum_at(columns_.begin - reach_)) + row_start(dx, shape_.channels);
      dx += is_run ? run : 1;
    }
    const Mean mean = mean_;
    const int count = columns_.size();
    int x = 0;
    for (; x + lanes <= count; x += lanes) {
      __builtin_prefetch(next.in + x, 0, 2);
      __builtin_prefetch(next.out + x, 0, 2);
      mean.store(add_lines<Sum>(lines, x), out + x);
    }
    if (x == count) return;
    std::array<T, lanes> ragged;
    mean.store(add_lines<Sum>(lines, x), ragged.data());
    std::copy_n(ragged.begin(), count - x, out + x);
  }

  /// The totals of floats. Those of integers are the sums themselves.
  alignas(64) std::array<double, is_float<T> ? most_columns + margin : 8> doubles_;
  alignas(64) std::array<Term, most_columns + 3 * margin> sums_;
  alignas(64) std::array<Term, most_columns + 2 * margin> runs_;
  std::array<std::pair<int, int>, margin> mirrors_;  ///< A column of the border, and the one that it repeats.
  const T* in_;
  int mirror_count_ = 0;
  ImageShape shape_;
  int window_;
  int reach_;
  Range columns_;
  Range real_;  ///< With the halo, as far as that lies in the image.
  Mean mean_{window_};
};

template <class T, class Mean>
void box_strips(Input in, Output out, ImageShape shape, int window, Range rows) {
  using Strip = BoxStrip<T, Mean>;
  const int strips = ceil_div(shape.row_samples(), Strip::most_columns);
  for (int strip = 0; strip < strips; ++strip)
    Strip(samples_of<T>(in.data()), shape, window, piece(shape.row_samples(), strip, strips, 64))
        .descend(rows, samples_of<T>(out.data()));
}

void box_band(Input in, Output out, ImageShape shape, int window, Range rows) {
  if (shape.depth == Depth::u8 && window <= NarrowMean::most_window)
    return box_strips<std::uint8_t, NarrowMean>(in, out, shape, window, rows);
  with_sample(shape, [&]<class T>(T) { box_strips<T, WideMean<T>>(in, out, shape, window, rows); });
}

}  // namespace
}  // namespace photofinish::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace photofinish::cpu {

HWY_EXPORT(box_band);

void box_tuned(Input in, Output out, ImageShape shape, int window) {
  for_each_band(shape.height, shape.bytes(),
                [&](Range rows) { HWY_DYNAMIC_DISPATCH(box_band)(in, out, shape, window, rows); });
}

}  // namespace photofinish::cpu
#endif
