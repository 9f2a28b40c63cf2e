// How CPU code shares out its work. The number of threads is OpenMP's own setting.
#pragma once

#include <omp.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace photofinish::cpu {

enum class Threads : std::uint8_t { one, all };

/// Calls `body(row)` for each row: the whole difference between the serial and the OpenMP variants.
template <class Body>
void for_each_row(Threads threads, int rows, const Body& body) {
  if (threads == Threads::one) {
    for (int row = 0; row < rows; ++row) body(row);
  } else {
#pragma omp parallel for schedule(static)
    for (int row = 0; row < rows; ++row) body(row);
  }
}

struct Range {
  int begin;
  int end;

  [[nodiscard]] int size() const { return end - begin; }
};

/// The `part`th of `parts` near-equal pieces of [0, length), cut at multiples of `unit`.
inline Range piece(int length, int part, int parts, int unit = 1) {
  const std::int64_t units = (std::int64_t{length} + unit - 1) / unit;
  const auto cut = [&](int at) {
    return static_cast<int>(std::min<std::int64_t>(units * at / parts * unit, length));
  };
  return {cut(part), cut(part + 1)};
}

/// As many threads as get `least_each` of the work: waking one for less costs more than it saves.
inline int useful_threads(double work, double least_each) {
  return static_cast<int>(std::clamp<double>(work / least_each, 1, omp_get_max_threads()));
}

/// The most parts that a thread should get. With one each, all would wait for the slowest core: a small one
/// of a hybrid CPU, or one that is shared.
inline constexpr int most_parts_each = 4;

/// The parts to cut so many samples into: one for each useful thread, and more as long as they stay large.
inline int useful_parts(std::size_t samples) {
  constexpr std::size_t least_part = 32768;
  constexpr std::size_t large_part = 262144;
  const int threads = useful_threads(static_cast<double>(samples), least_part);
  return threads * (threads == 1 ? 1
                                 : static_cast<int>(std::clamp<std::size_t>(samples / threads / large_part, 1,
                                                                            most_parts_each)));
}

/// Calls `body(part)` for each part. If there are more than threads, whichever is free takes the next.
template <class Body>
void for_each_part(int parts, const Body& body) {
  if (parts == 1) return body(0);
  if (parts > omp_get_max_threads()) {
#pragma omp parallel for schedule(dynamic)
    for (int part = 0; part < parts; ++part) body(part);
    return;
  }
  // The team keeps its size even for fewer parts, since some runtimes end the threads that a team leaves out.
#pragma omp parallel for schedule(static, 1)
  for (int part = 0; part < parts; ++part) body(part);
}

/// Calls `body(rows)` for bands of an image's rows.
template <class Body>
void for_each_band(int rows, std::size_t samples, const Body& body) {
  const int bands = std::min(rows, useful_parts(samples));
  for_each_part(bands, [&](int band) { body(piece(rows, band, bands)); });
}

/// The same for pixels that need no neighbours: `body(pixels)` gets a run of whole cache lines.
template <class Body>
void for_each_run(int pixels, const Body& body) {
  const int runs = useful_parts(pixels);
  for_each_part(runs, [&](int run) { body(piece(pixels, run, runs, 64)); });
}

}  // namespace photofinish::cpu
