// Where the tuned resize finds the samples of an output row. It is the same in every row, so it is worked out
// once.
#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "cpu/threads.hpp"
#include "operators/resize.hpp"

namespace photofinish::cpu {

inline constexpr int pick_bytes = 16;

/// A blend of two samples, unrounded.
template <class T>
using Blended = std::conditional_t<sizeof(T) == 1, std::uint16_t, decltype(blend<T>(T{}, T{}, 0))>;

/// Some neighbouring outputs, whose left neighbours all lie within 16 bytes of the input row.
template <class T>
struct Pick {
  static constexpr int most_outputs = pick_bytes / sizeof(Blended<T>);
  static constexpr std::uint8_t zero = 0x80;  ///< As a place.

  std::array<std::uint8_t, pick_bytes> places;   ///< For each byte of the blends, its place among those 16.
  std::array<Blended<T>, most_outputs> weights;  ///< Of the right neighbours.
  int from;                                      ///< The first of the 16 bytes, as a sample of the input row.
  int to;                                        ///< The first output.
};

/// Whether a row holds those 16 bytes, and a pixel more.
inline bool has_room_for_picks(ImageShape in) {
  return in.width > 1 && (in.width - 1LL) * in.channels * in.sample_bytes() >= pick_bytes;
}

/// Of a blended row, with room for the last pick's whole vector.
inline std::size_t line_bytes(const Resize& resize) {
  return round_up<std::size_t>(
      sizeof(float) * std::max(resize.in.row_samples(), resize.out.row_samples()) + pick_bytes, 64);
}

/// For some columns of the output. Returns those of `room` that it needs.
template <class T>
std::span<const Pick<T>> plan_picks(const Resize& resize, Range columns, Pick<T>* room) {
  constexpr int reach = pick_bytes / sizeof(T);
  const int channels = resize.in.channels;
  const int last_from = resize.in.row_samples() - channels - reach;
  std::size_t count = 0;
  for (int x = columns.begin, to = 0; x < columns.end; ++x) {
    Blend pixels = resize.across.at(x);
    // The last pixel has none to its right, so it is taken as the right one of a pair.
    if (pixels.first == resize.in.width - 1) pixels = {pixels.first - 1, pixels.first, resize.across.one};
    for (int channel = 0; channel < channels; ++channel, ++to) {
      const int first = pixels.first * channels + channel;
      if (count == 0 || to - room[count - 1].to == Pick<T>::most_outputs ||
          first - room[count - 1].from >= reach) {
        room[count] = {.from = std::min(first - channel, last_from), .to = to};
        room[count++].places.fill(Pick<T>::zero);
      }
      Pick<T>& pick = room[count - 1];
      const int lane = to - pick.to;
      for (std::size_t byte = 0; byte < sizeof(T); ++byte)
        pick.places[lane * sizeof(Blended<T>) + byte] = (first - pick.from) * sizeof(T) + byte;
      pick.weights[lane] = is_float<T> ? pixels.weight * 0x1p-16 : pixels.weight;
    }
  }
  return {room, count};
}

}  // namespace photofinish::cpu
