// Two sets of tiles: the next is fetched while this one is multiplied.
//
// A thread does not wait for a load until it uses the value. So the loads come before the arithmetic and
// their stores after it, and the long trip to global memory is hidden. Nobody writes the set that is being
// read, which also saves one of the two barriers.
#include "kernels/matmul/ladder/vector_tiles.cuh"
#include "kernels/matmul/matmul.hpp"

namespace photofinish::kernels {
namespace {

using namespace vector_tiles;

__global__ void __launch_bounds__(threads, 2) double_buffered_product(Input a, Input b, Output c) {
  __shared__ Tiles tiles[2];
  Share share;
  Sums sums;
  share.load(a, b, 0);
  for (int first = 0, current = 0; first < a.columns; first += depth, current ^= 1) {
    share.store(tiles[current]);
    __syncthreads();
    share.load(a, b, first + depth);
    sums.add_product(tiles[current]);
  }
  sums.store(c);
}

}  // namespace

void matmul_double_buffered(const float* a, const float* b, float* c, MatmulShape shape, Stream stream) {
  launch_rung(double_buffered_product, {tile_columns, tile_rows}, threads, a, b, c, shape, stream);
}

}  // namespace photofinish::kernels
