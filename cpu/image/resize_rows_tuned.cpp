// Resizing across and then down, with nothing rounded in between. Across, a shuffle of 16 bytes picks the
// neighbours of several outputs at once, which on many CPUs is several times quicker than a gather. A row
// that was blended across is kept for as long as output rows need it.
#include <utility>

#include "cpu/image/resize_picks.hpp"
#include "cpu/image/resize_rows.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/image/resize_rows_tuned.cpp"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace photofinish::cpu::HWY_NAMESPACE {
namespace {

template <class T>
void interpolate_row(const RowResizer& resizer, RowSource& source, int y, T* out) {
  const Resize& resize = resizer.resize;
  const Blend rows = resize.down.at(y);
  const T* upper = samples_of<T>(source.row(rows.first));
  const T* lower = samples_of<T>(source.row(rows.second));
  for (int x = resizer.columns.begin * resize.in.channels; x < resizer.columns.end * resize.in.channels; ++x)
    *out++ = interpolate(upper, lower, resize.columns(x), rows.weight);
}

#if HWY_TARGET != HWY_SCALAR  // It has no shuffles.
namespace hn = hwy::HWY_NAMESPACE;

/// It writes a whole vector for each pick, of which the next overwrites the rest. Meanwhile it fetches the
/// `upcoming` input row, and the row that the `result` will go to.
template <class T>
HWY_NOINLINE void blend_across(const T* row, const T* upcoming, const T* result,
                               std::span<const Pick<T> > picks, int channels, Blended<T>* HWY_RESTRICT out) {
  const hn::Full128<std::uint8_t> bytes;
  const hn::Full128<Blended<T> > blends;
  const auto blend_pick = [&](const Pick<T>& pick) HWY_ATTR {
    const auto places = hn::LoadU(bytes, pick.places.data());
    const auto picked = [&](const T* from) HWY_ATTR {
      return hn::BitCast(blends, hn::TableLookupBytesOr0(
                                     hn::LoadU(bytes, reinterpret_cast<const std::uint8_t*>(from)), places));
    };
    auto left = picked(row + pick.from);
    const auto rise = hn::Sub(picked(row + pick.from + channels), left);
    if constexpr (!is_float<T>) left = hn::ShiftLeft<8 * sizeof(T)>(left);
    hn::StoreU(hn::Add(left, hn::Mul(rise, hn::LoadU(blends, pick.weights.data()))), blends, out + pick.to);
  };
  constexpr std::size_t group = 4;  // They cover about a cache line.
  for (; picks.size() >= group; picks = picks.subspan(group)) {
    __builtin_prefetch(upcoming + picks[0].from, 0, 2);
    __builtin_prefetch(result + picks[0].to, 0, 2);
    UNROLLED
    for (std::size_t i = 0; i < group; ++i) blend_pick(picks[i]);
  }
  for (const Pick<T>& pick : picks) blend_pick(pick);
}

/// The whole sum would need half as many bits again as a blend has, so its high and low halves are taken
/// apart.
template <class T>
HWY_NOINLINE void blend_down(const Blended<T>* upper, const Blended<T>* lower, int weight,
                             T* HWY_RESTRICT out, int count) {
  const hn::CappedTag<Blended<T>, 64 / sizeof(Blended<T>)> blends;
  const int lanes = static_cast<int>(hn::Lanes(blends));
  int x = 0;
  for (; x + lanes <= count; x += lanes) {
    const auto first = hn::LoadU(blends, upper + x);
    const auto second = hn::LoadU(blends, lower + x);
    if constexpr (is_float<T>) {
      hn::StoreU(
          hn::MulAdd(hn::Sub(second, first), hn::Set(blends, static_cast<float>(weight) * 0x1p-16F), first),
          blends, out + x);
    } else {
      constexpr int bits = 8 * sizeof(T);
      const auto mixed = [&](const auto& half) HWY_ATTR {
        return hn::Add(hn::ShiftLeft<bits>(half(first)),
                       hn::Mul(hn::Sub(half(second), half(first)), hn::Set(blends, weight)));
      };
      const auto highs = mixed([](auto both) HWY_ATTR { return hn::ShiftRight<bits>(both); });
      const auto lows =
          mixed([&](auto both) HWY_ATTR { return hn::And(both, hn::Set(blends, brightest<T>)); });
      const auto sum = hn::Add(hn::Add(highs, hn::ShiftRight<bits>(lows)), hn::Set(blends, 1 << (bits - 1)));
      const hn::Rebind<T, decltype(blends)> samples;
      hn::StoreU(hn::DemoteTo(samples,
                              hn::BitCast(hn::RebindToSigned<decltype(blends)>(), hn::ShiftRight<bits>(sum))),
                 samples, out + x);
    }
  }
  for (; x < count; ++x) {
    if constexpr (is_float<T>) {  // With the same rounding as in a whole vector.
      const hn::CappedTag<float, 1> one;
      out[x] = hn::GetLane(hn::MulAdd(hn::Set(one, lower[x] - upper[x]),
                                      hn::Set(one, static_cast<float>(weight) * 0x1p-16F),
                                      hn::Set(one, upper[x])));
    } else {
      out[x] = blend_again<T>(upper[x], lower[x], weight);
    }
  }
}

template <class T>
void blend_row(RowResizer& resizer, RowSource& source, int y, T* out) {
  const Resize& resize = resizer.resize;
  const int channels = resize.in.channels;
  const int length = resizer.columns.size() * channels;
  const std::span picks(reinterpret_cast<const Pick<T>*>(resizer.picks.data()),
                        resizer.picks.size() / sizeof(Pick<T>));
  const auto line = [&](int which) { return reinterpret_cast<Blended<T>*>(resizer.lines[which]); };
  const auto row = [&](int which) { return samples_of<T>(source.row(which)); };
  const auto across = [&](const T* from, int upcoming, Blended<T>* to) HWY_ATTR {
    const std::uint8_t* place = source.place_of(upcoming);
    blend_across(from, place != nullptr ? samples_of<T>(place) : from, out, picks, channels, to);
  };
  Blend rows = resize.down.at(y);
  if (rows.weight == 0) rows.second = rows.first;
  const int next = std::max(resize.down.at(y + 1).first, std::min(rows.second + 1, resize.in.height - 1));
  if constexpr (is_float<T>) {
    if (resize.down.step > 2) {  // Few floats fit a pick, so there are to be as few rows as can be.
      blend_down(row(rows.first), row(rows.second), rows.weight, line(0), resize.in.row_samples());
      across(line(0), next, line(1));
      std::copy_n(line(1), length, out);
      return;
    }
  }
  for (const auto& [wanted, upcoming] :
       {std::pair(rows.first, rows.weight == 0 ? next : rows.second), {rows.second, next}}) {
    if (std::exchange(resizer.held[wanted % 2], wanted) != wanted)
      across(row(wanted), upcoming, line(wanted % 2));
  }
  blend_down(line(rows.first % 2), line(rows.second % 2), rows.weight, out, length);
}
#endif

void resize_vectors(RowResizer& resizer, RowSource& source, int y, std::uint8_t* out) {
  with_sample(resizer.resize.in, [&]<class T>(T) {
#if HWY_TARGET != HWY_SCALAR
    if (!resizer.picks.empty()) return blend_row(resizer, source, y, samples_of<T>(out));
#endif
    interpolate_row(resizer, source, y, samples_of<T>(out));
  });
}

}  // namespace
}  // namespace photofinish::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace photofinish::cpu {

HWY_EXPORT(resize_vectors);

void resize_row(RowResizer& resizer, RowSource& source, int y, std::uint8_t* out) {
  HWY_DYNAMIC_DISPATCH(resize_vectors)(resizer, source, y, out);
}

}  // namespace photofinish::cpu
#endif
