// The plain loops of the operators that have no window.
#include "cpu/image/histogram.hpp"
#include "cpu/image/image.hpp"
#include "cpu/image/pixel_loop.hpp"
#include "operators/fused_pixel.hpp"
#include "operators/gray.hpp"
#include "operators/window.hpp"

namespace photofinish::cpu {

void pixels_plain(const PixelOperator& op, Input in, Output out, ImageShape shape, Threads threads) {
  std::visit(
      [&]<class Operator>(const Operator& each) {
        const int length = shape.row_samples() / Operator::inputs;
        for_each_row(threads, shape.height, [&](int row) {
          apply_to_pixels(each, in.data(), out.data(), row_start(shape.height, length),
                          row_start(row, length), length);
        });
      },
      op);
}

void gray_plain(Input in, Output out, ImageShape shape, Threads threads) {
  if (shape.depth != Depth::u8)
    return pixels_plain(deep_gray(shape), in, out, shape.with_channels(3), threads);
  for_each_row(threads, shape.height, [=](int row) {
    const std::uint8_t* from = &in[3 * row_start(row, shape.width)];
    std::uint8_t* to = &out[row_start(row, shape.width)];
    for (std::ptrdiff_t x = 0, end = shape.width; x < end; ++x) to[x] = gray_of(from + 3 * x);
  });
}

void equalize_plain(Input in, Output out, ImageShape shape, Threads threads) {
  Histogram histogram{};
  unsigned* counts = histogram.data();
#pragma omp parallel for reduction(+ : counts[ : levels]) if (threads == Threads::all)
  for (int row = 0; row < shape.height; ++row) {
    for (const std::uint8_t level : in.subspan(row_start(row, shape.width), shape.width)) ++counts[level];
  }
  const LevelTable table = equalize_table(histogram, shape.samples());
  for_each_row(threads, shape.height, [&](int row) {
    const auto first = row_start(row, shape.width);
    std::ranges::transform(in.subspan(first, shape.width), &out[first],
                           [&](std::uint8_t level) { return table[level]; });
  });
}

void resize_plain(Input in, Output out, const Resize& resize, Threads threads) {
  with_sample(resize.in, [&]<class T>(T) {
    for_each_row(threads, resize.out.height, [=](int row) {
      const Blend rows = resize.down.at(row);
      const T* upper = samples_of<T>(in.data()) + row_start(rows.first, resize.in.row_samples());
      const T* lower = samples_of<T>(in.data()) + row_start(rows.second, resize.in.row_samples());
      T* to = samples_of<T>(out.data()) + row_start(row, resize.out.row_samples());
      for (int sample = 0; sample < resize.out.row_samples(); ++sample)
        to[sample] = interpolate(upper, lower, resize.columns(sample), rows.weight);
    });
  });
}

void fused_plain(Input in, Output out, const FusedStages& stages, Threads threads) {
  with_sample(stages.in(), [&]<class T>(T) {
    with_constant<0, FusedStages::most_layers - 1>(stages.top, [&]<class Top>(Top) {
      for_each_row(threads, stages.out().height, [&](int y) {
        const FusedStages own = stages;  // So that the compiler knows that no output overwrites it.
        for (int x = 0; x < own.out().width; ++x)
          write_fused_pixel<T, Top::value>(own, in.data(), out.data(), x, y);
      });
    });
  });
}

}  // namespace photofinish::cpu
