// Sobel and the median on strips, for 16-bit and float samples.
#include "kernels/image/deep.hpp"
#include "kernels/image/deep_stencils.cuh"
#include "operators/median.hpp"
#include "operators/sobel.hpp"

namespace photofinish::kernels {
namespace {

template <class Operator>
void launch(const Operator& /*op*/, const uint8_t* in, uint8_t* out, ImageShape shape, Stream stream) {
  constexpr int rows = Operator::radius_y == 1 ? 4 : 1;  // A larger window has arithmetic enough.
  if (shape.channels == 1)
    return launch_strips(WindowStencil<Operator, 1, rows, 8>(), in, out, shape, stream);
  launch_strips(WindowStencil<Operator, 3, rows, 8>(), in, out, shape, stream);
}

}  // namespace

void sobel_deep(const uint8_t* in, uint8_t* out, ImageShape shape, Stream stream) {
  with_deep_sample(shape, [&]<class T>(T) { launch(Sobel<T>(), in, out, shape, stream); });
}

void median_deep(const uint8_t* in, uint8_t* out, ImageShape shape, int window, Stream stream) {
  with_deep_median(shape, window, [&](const auto& op) { launch(op, in, out, shape, stream); });
}

}  // namespace photofinish::kernels
