// The register tile again, with four floats in each load, from global and from shared memory.
//
// A load and its address take instructions, and each of those is a turn that no multiply-add gets. One of 16
// bytes does the work of four. The steps are in vector_tiles.cuh.
#include "kernels/matmul/ladder/vector_tiles.cuh"
#include "kernels/matmul/matmul.hpp"

namespace photofinish::kernels {
namespace {

using namespace vector_tiles;

__global__ void __launch_bounds__(threads, 2) vectorized_product(Input a, Input b, Output c) {
  __shared__ Tiles tiles;
  Share share;
  Sums sums;
  for (int first = 0; first < a.columns; first += depth) {
    share.load(a, b, first);
    share.store(tiles);
    __syncthreads();
    sums.add_product(tiles);
    __syncthreads();
  }
  sums.store(c);
}

}  // namespace

void matmul_vectorized(const float* a, const float* b, float* c, MatmulShape shape, Stream stream) {
  launch_rung(vectorized_product, {tile_columns, tile_rows}, threads, a, b, c, shape, stream);
}

}  // namespace photofinish::kernels
