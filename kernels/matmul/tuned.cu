// Chooses the register tiling for a shape. Large tiles reuse more; small ones keep every multiprocessor busy.
#include <algorithm>
#include <array>

#include "kernels/matmul/matmul.hpp"
#include "kernels/matmul/register_tiles.cuh"

namespace photofinish::kernels {
namespace {

struct Choice {
  double cost;
  void (*launch)(const float*, const float*, float*, MatmulShape, Stream);
};

/// The cost is the outputs that fall to the busiest multiprocessor, padding included, times the price of one.
template <class Tiling>
Choice choice(MatmulShape shape, long long multiprocessors, double output_price) {
  const long long tiles_each = ceil_div(tile_count<Tiling>(shape), multiprocessors);
  return {output_price * tiles_each * Tiling::rows * Tiling::columns, launch_register_tiles<Tiling>};
}

}  // namespace

void matmul_tuned(const float* a, const float* b, float* c, MatmulShape shape, Stream stream) {
  const int multiprocessors = multiprocessor_count();
  const std::array choices{choice<RegisterTiling<64, 128, 16, 8, 8, 3, 3>>(shape, multiprocessors, 1),
                           choice<RegisterTiling<64, 64, 16, 8, 8, 3, 6>>(shape, multiprocessors, 1.06),
                           choice<RegisterTiling<32, 64, 16, 4, 4, 3, 4>>(shape, multiprocessors, 1.25)};
  std::ranges::min(choices, {}, &Choice::cost).launch(a, b, c, shape, stream);
}

}  // namespace photofinish::kernels
