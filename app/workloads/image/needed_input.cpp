#include "app/workloads/image/needed_input.hpp"

#include <algorithm>

namespace photofinish {
namespace {

using Needs = std::vector<bool>;

/// `sources(i)` gives the first and the last place that place i is made from; the last is lower if there is
/// none.
Needs needs_before(const Needs& after, int length, const auto& sources) {
  Needs before(length);
  for (int i = 0; i < std::ssize(after); ++i) {
    if (!after[i]) continue;
    const auto [first, last] = sources(i);
    for (int source = std::max(first, 0); source <= std::min(last, length - 1); ++source)
      before[source] = true;
  }
  return before;
}

Needs needs_before(const Needs& after, const FusedStep& step, int length, int start, int extent) {
  if (step.kind == StepKind::crop)
    return needs_before(after, length, [&](int i) { return std::pair(start + i, start + i); });
  const ResizeAxis axis(length, extent, step.in.depth);
  return needs_before(after, length, [&](int i) {
    if (i < start || i >= start + extent) return std::pair(0, -1);
    const Blend blend = axis.at(i - start);
    return std::pair(blend.first, blend.weight == 0 ? blend.first : blend.second);
  });
}

/// How many groups of so many bytes hold part of a needed place.
double groups_needed(const Needs& needs, int place_bytes, int group_bytes) {
  std::int64_t count = 0;
  std::int64_t last = -1;
  for (std::int64_t i = 0; i < std::ssize(needs); ++i) {
    if (!needs[i]) continue;
    const std::int64_t before = std::max(last, i * place_bytes / group_bytes - 1);
    last = ((i + 1) * place_bytes - 1) / group_bytes;
    count += last - before;
  }
  return static_cast<double>(count);
}

}  // namespace

void NeededInput::go_back_through(const FusedStep& step) {
  if (step.kind != StepKind::crop && step.kind != StepKind::resize) return;
  columns_ = needs_before(columns_, step, step.in.width, step.area.left, step.area.width);
  rows_ = needs_before(rows_, step, step.in.height, step.area.top, step.area.height);
}

void NeededInput::go_back_through_window(int radius) {
  for (Needs* needs : {&columns_, &rows_})
    *needs = needs_before(*needs, static_cast<int>(needs->size()),
                          [&](int i) { return std::pair(i - radius, i + radius); });
}

double NeededInput::bytes(const ImageInput& im) const {
  constexpr int sector = 32;
  const bool is_nv12 = im.encoding == Encoding::nv12;
  const int pixel_bytes = is_nv12 ? 1 : im.shape.channels * im.shape.sample_bytes();
  const double row_bytes =
      std::min(sector * groups_needed(columns_, pixel_bytes, sector), 1.0 * pixel_bytes * im.shape.width);
  const double chroma_rows = is_nv12 ? groups_needed(rows_, 1, 2) : 0;
  return im.shape.frames * row_bytes * (groups_needed(rows_, 1, 1) + chroma_rows);
}

}  // namespace photofinish
