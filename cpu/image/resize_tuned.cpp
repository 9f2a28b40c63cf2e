// Resizing across and then down, with nothing rounded in between. Across, a shuffle of 16 bytes picks the
// neighbours of several outputs at once, which on many CPUs is several times quicker than a gather. A row
// that was blended across is kept for as long as output rows need it.
#include <utility>

#include "cpu/image/resize_picks.hpp"
#include "cpu/image/special.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/image/resize_tuned.cpp"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace photofinish::cpu::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_SCALAR  // It has no shuffles.
void resize_vectors(Input in, Output out, const Resize& resize, std::span<std::byte> /*scratch*/) {
  resize_plain(in, out, resize, Threads::all);
}
#else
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
  for (; x < count; ++x) out[x] = blend_again<T>(upper[x], lower[x], weight);
}

template <class T>
void resize_band(const T* in, T* out, const Resize& resize, std::span<const Pick<T> > picks,
                 Blended<T>* lines, Range band) {
  const auto row = [&](int y) { return in + row_start(y, resize.in.row_samples()); };
  const std::size_t line_length = line_bytes(resize) / sizeof(Blended<T>);
  const auto line = [&](int which) { return lines + which * line_length; };
  const int length = resize.out.row_samples();
  std::array held{-1, -1};  // An even row and an odd one.
  for (int y = band.begin; y < band.end; ++y) {
    const Blend rows = resize.down.at(y);
    const int next = std::max(resize.down.at(y + 1).first, std::min(rows.second + 1, resize.in.height - 1));
    T* to = out + row_start(y, length);
    if constexpr (is_float<T>) {
      if (resize.down.step > 2) {  // Few floats fit a pick, so there are to be as few rows as can be.
        blend_down(row(rows.first), row(rows.second), rows.weight, line(0), resize.in.row_samples());
        blend_across(line(0), row(next), to, picks, resize.in.channels, line(1));
        std::copy_n(line(1), length, to);
        continue;
      }
    }
    for (const auto& [wanted, upcoming] : {std::pair(rows.first, rows.second), {rows.second, next}}) {
      if (std::exchange(held[wanted % 2], wanted) != wanted)
        blend_across(row(wanted), row(upcoming), to, picks, resize.in.channels, line(wanted % 2));
    }
    blend_down(line(rows.first % 2), line(rows.second % 2), rows.weight, to, length);
  }
}

/// The scratch memory holds two lines for each thread, and then the picks.
void resize_vectors(Input in, Output out, const Resize& resize, std::span<std::byte> scratch) {
  with_sample(resize.in, [&]<class T>(T) {
    const auto lines_of = [&](int thread) { return &scratch[2 * line_bytes(resize) * thread]; };
    const std::span picks = plan_picks(resize, reinterpret_cast<Pick<T>*>(lines_of(omp_get_max_threads())));
    const int height = resize.out.height;
    for_each_band(height, row_start(height, resize.in.row_samples() + resize.out.row_samples()),
                  [&](Range band) {
                    resize_band(samples_of<T>(in.data()), samples_of<T>(out.data()), resize, picks,
                                reinterpret_cast<Blended<T>*>(lines_of(omp_get_thread_num())), band);
                  });
  });
}
#endif

}  // namespace
}  // namespace photofinish::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace photofinish::cpu {

HWY_EXPORT(resize_vectors);

std::size_t resize_tuned_scratch(const Resize& resize) {
  return 2 * line_bytes(resize) * omp_get_max_threads() + sizeof(Pick<float>) * resize.out.row_samples();
}

void resize_tuned(Input in, Output out, const Resize& resize, std::span<std::byte> scratch) {
  if (resize.across.step == 2 && resize.down.step == 2 && resize.in.depth != Depth::f32)
    return halve(in, out, resize.out);
  if (!has_room_for_picks(resize.in)) return resize_plain(in, out, resize, Threads::all);
  HWY_DYNAMIC_DISPATCH(resize_vectors)(in, out, resize, scratch);
}

}  // namespace photofinish::cpu
#endif
