// Memory is quickest when read in order, which tiles are not. So each block first has the L2 cache fetch its
// share of the image taken as one long row. The blocks that run together then ask for the same bytes as their
// tiles.
#pragma once

#include "kernels/common/grid.cuh"

namespace photofinish::kernels {

class Prefetch {
 public:
  /// Fetches nothing.
  Prefetch() = default;

  /// From mapped host memory, there is no order to gain, and the bytes might cross the bus twice.
  Prefetch(const uint8_t* image, size_t bytes, dim3 grid)
      : share_(round_up<size_t>(bytes / (size_t{grid.x} * grid.y * grid.z) + 1, 128)),
        shares_(is_on_card(image) ? bytes / share_ : 0) {}

  __device__ __forceinline__ void start([[maybe_unused]] const uint8_t* image) const {
#if __CUDA_ARCH__ >= 900
    const unsigned block = block_row() * gridDim.x + blockIdx.x;
    if (threadIdx.x == blockDim.x - 1 && block < shares_)
      asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(image + size_t{block} * share_),
                   "r"(share_));
#endif
  }

 private:
  unsigned share_ = 0, shares_ = 0;
};

}  // namespace photofinish::kernels
