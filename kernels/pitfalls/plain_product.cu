// The textbook product with its threads either way round, and a count of what that does to a warp's reads.
#include "kernels/pitfalls/product.cuh"

namespace photofinish::kernels {
namespace {

/// Of the lanes that share a sector, only the lowest is counted.
__device__ int sectors_of_warp(const float* address) {
  const size_t sector = reinterpret_cast<size_t>(address) / 32;
  bool lowest = true;
  for (int lane = 0; lane < warp_size; ++lane) {
    if (__shfl_sync(whole_warp, sector, lane) == sector && lane < threadIdx.x) lowest = false;
  }
  return __popc(__ballot_sync(whole_warp, lowest));
}

__global__ void sectors_of_first_step(const float* a, const float* b, int size, Neighbours neighbours,
                                      int* count) {
  const auto [column, row] = own_element(neighbours);
  const int sectors = sectors_of_warp(a + row * size) + sectors_of_warp(b + column);
  if (threadIdx.x == 0) *count = sectors;
}

}  // namespace

void plain_product(const float* a, const float* b, float* c, int size, Neighbours neighbours, Stream stream) {
  launch_textbook_product(a, b, c, size, neighbours, stream);
}

void count_sectors(const float* a, const float* b, int size, Neighbours neighbours, int* count,
                   Stream stream) {
  sectors_of_first_step<<<1, warp_size, 0, stream>>>(a, b, size, neighbours, count);
}

}  // namespace photofinish::kernels
