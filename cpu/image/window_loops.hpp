// The plain loops around a window operator: row by row, with the border rule kept out of the middle of a row.
#pragma once

#include <algorithm>
#include <array>

#include "cpu/threads.hpp"
#include "operators/samples.hpp"
#include "operators/window.hpp"

namespace photofinish::cpu {

/// A window over rows that have already been looked up, border included.
template <class Sample>
struct RowsWindow {
  const Sample* const* rows;  ///< That of the centre.
  int sample;
  int channels;

  Sample operator()(int dx, int dy) const { return rows[dy][sample + dx * channels]; }
};

template <class Operator>
void apply_to_row(const Operator op, const typename Operator::In* in, typename Operator::Out* __restrict out,
                  ImageShape shape, int row) {
  using In = Operator::In;
  const int length = shape.row_samples();
  std::array<const In*, Operator::most_rows> rows{};
  for (int dy = -op.radius_y; dy <= op.radius_y; ++dy) {
    rows[dy + op.radius_y] = in + row_start(inside<Operator::border>(row + dy, shape.height), length);
  }
  const int inner_begin = std::min(op.radius_x * shape.channels, length);
  const int inner_end = std::max(length - inner_begin, inner_begin);
  for (int sample = inner_begin; sample < inner_end; ++sample) {
    out[sample] = op(RowsWindow<In>{&rows[op.radius_y], sample, shape.channels});
  }
  for (const Range edge : {Range{0, inner_begin}, Range{inner_end, length}}) {
    for (int sample = edge.begin; sample < edge.end; ++sample) {
      out[sample] = op(EdgeWindow<In, Operator::border>{in, shape, sample, row});
    }
  }
}

template <class Operator>
void apply_plain(const Operator& op, const std::uint8_t* in, std::uint8_t* out, ImageShape shape,
                 Threads threads) {
  for_each_row(threads, shape.height, [&](int row) {
    apply_to_row(op, samples_of<typename Operator::In>(in),
                 samples_of<typename Operator::Out>(out) + row_start(row, shape.row_samples()), shape, row);
  });
}

}  // namespace photofinish::cpu
