// The plain loops around a window operator: row by row, with the border rule kept out of the middle of a row.
#pragma once

#include <algorithm>
#include <array>

#include "cpu/threads.hpp"
#include "operators/window.hpp"

namespace photofinish::cpu {

/// A window over rows that have already been looked up, border included.
template <class Sample, int Radius>
struct RowsWindow {
  const std::array<const Sample*, 2 * Radius + 1>& rows;
  int sample;
  int channels;

  Sample operator()(int dx, int dy) const { return rows[dy + Radius][sample + dx * channels]; }
};

template <class Operator>
void apply_to_row(const Operator op, const typename Operator::In* in, typename Operator::Out* __restrict out,
                  ImageShape shape, int row) {
  using In = Operator::In;
  const int length = shape.row_samples();
  std::array<const In*, 2 * Operator::radius_y + 1> rows{};
  for (int dy = -Operator::radius_y; dy <= Operator::radius_y; ++dy) {
    rows[dy + Operator::radius_y] = in + row_start(inside<Operator::border>(row + dy, shape.height), length);
  }
  const int inner_begin = std::min(Operator::radius_x * shape.channels, length);
  const int inner_end = std::max(length - inner_begin, inner_begin);
  for (int sample = inner_begin; sample < inner_end; ++sample) {
    out[sample] = op(RowsWindow<In, Operator::radius_y>{rows, sample, shape.channels});
  }
  for (const Range edge : {Range{0, inner_begin}, Range{inner_end, length}}) {
    for (int sample = edge.begin; sample < edge.end; ++sample) {
      out[sample] = op(EdgeWindow<In, Operator::border>{in, shape, sample, row});
    }
  }
}

template <class Operator>
void apply_plain(const Operator& op, const typename Operator::In* in, typename Operator::Out* out,
                 ImageShape shape, Threads threads) {
  for_each_row(threads, shape.height,
               [&](int row) { apply_to_row(op, in, out + row_start(row, shape.row_samples()), shape, row); });
}

}  // namespace photofinish::cpu
