// Fused stages, with one thread for each output pixel.
#include <array>

#include "kernels/image/frames.cuh"
#include "kernels/image/image.hpp"
#include "operators/fused_pixel.hpp"

namespace photofinish::kernels {
namespace {

template <class T, int Top>
__global__ void __launch_bounds__(max_block_threads)
    naive_fused(const uint8_t* in, uint8_t* out, const GRID_CONSTANT FusedStages stages) {
  const ImageShape shape = stages.layers[Top].shape;
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = block_row(shape) * blockDim.y + threadIdx.y;
  if (x >= shape.width || y >= shape.height) return;
  const unsigned frame = block_frame(shape);
  write_fused_pixel<T, Top>(stages, in + frame * stages.in_bytes(), out + frame * stages.out_bytes(), x, y);
}

}  // namespace

void fused_naive(const uint8_t* in, uint8_t* out, const FusedStages& stages, Block block, Stream stream) {
  const dim3 grid = grid_covering(stages.out().width, stages.out(), block);
  with_sample(stages.in(), [&]<class T>(T) {
    const std::array kernels{naive_fused<T, 0>, naive_fused<T, 1>, naive_fused<T, 2>};
    kernels[stages.top]<<<grid, threads_of(block), 0, stream>>>(in, out, stages);
  });
}

}  // namespace photofinish::kernels
