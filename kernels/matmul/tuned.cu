// Chooses the register tiling for a shape. Large tiles reuse more; small ones keep every multiprocessor busy.
#include "kernels/matmul/matmul.hpp"
#include "kernels/matmul/register_tiles.cuh"

namespace photofinish::kernels {
namespace {

using Large = RegisterTiling<128, 128, 16, 8, 8, 3, 2>;
using Small = RegisterTiling<64, 64, 16, 4, 8, 3, 4>;

/// The outputs that fall to the busiest multiprocessor, padding included.
template <class Tiling>
double busiest_share(MatmulShape shape, long long multiprocessors) {
  return static_cast<double>(ceil_div(tile_count<Tiling>(shape), multiprocessors)) * Tiling::rows *
         Tiling::columns;
}

}  // namespace

void matmul_tuned(const float* a, const float* b, float* c, MatmulShape shape, Stream stream) {
  constexpr double small_tile_cost = 1.25;  // For each output, against a large tile: it reads more operands.
  const int multiprocessors = multiprocessor_count();
  if (busiest_share<Large>(shape, multiprocessors) <=
      small_tile_cost * busiest_share<Small>(shape, multiprocessors)) {
    launch_register_tiles<Large>(a, b, c, shape, stream);
  } else {
    launch_register_tiles<Small>(a, b, c, shape, stream);
  }
}

}  // namespace photofinish::kernels
