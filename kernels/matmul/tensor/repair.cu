// What keeps the split product from ever being silently wrong.
//
// In the planes' units, a lossy value is off by at most 2^-25 and meets a factor under 2^15. An element of C
// that is 2^23 times all such errors together has lost nothing. Any other, NaN included, is computed again
// from the inputs. With ordinary data that is a rare element of a few lines.
#include "kernels/matmul/tensor/split.cuh"

namespace photofinish::kernels {
namespace {

constexpr float safe_size_for_each_loss = 0x1p13F;

/// The whole warp calls this together.
__device__ float dot_product(const float* a, const float* b, MatmulShape shape, int row, int column) {
  float sum = 0;
#pragma unroll 8
  for (int k = threadIdx.x % warp_size; k < shape.k; k += warp_size) {
    sum += a[row_start(row, shape.k) + k] * b[row_start(k, shape.n) + column];
  }
  for (int distance = warp_size / 2; distance > 0; distance /= 2)
    sum += __shfl_xor_sync(whole_warp, sum, distance);
  return sum;
}

/// Calls `visit(lane)` for each lane whose flag is set, with the whole warp.
template <class Visit>
__device__ __forceinline__ void for_each_flagged(bool flag, const Visit& visit) {
  for (unsigned lanes = __ballot_sync(whole_warp, flag); lanes != 0; lanes &= lanes - 1)
    visit(__ffs(lanes) - 1);
}

/// A block takes 32 rows or 32 columns, and searches those that have lossy values.
__global__ void __launch_bounds__(max_block_threads)
    repair_lines(const float* a, const float* b, float* c, MatmulShape shape, const Line* rows,
                 const Line* columns) {
  const int row_blocks = ceil_div(shape.m, warp_size), lane = threadIdx.x % warp_size;
  const bool along_row = blockIdx.x < row_blocks;
  const int first_line = (blockIdx.x - (along_row ? 0 : row_blocks)) * warp_size;
  const int lines = along_row ? shape.m : shape.n, length = along_row ? shape.n : shape.m;

  for_each_flagged(
      first_line + lane < lines && (along_row ? rows : columns)[first_line + lane].lossy > 0, [&](int line) {
        for (int first = threadIdx.x - lane; first < length; first += blockDim.x) {
          const auto row = [&](int nth) { return along_row ? first_line + line : first + nth; };
          const auto column = [&](int nth) { return along_row ? first + nth : first_line + line; };
          const auto element = [&](int nth) -> float& {
            return c[row_start(row(nth), shape.n) + column(nth)];
          };
          bool doubtful = false;
          // Where a lossy row crosses a lossy column, the element is the row's.
          if (first + lane < length && (along_row || rows[row(lane)].lossy == 0)) {
            const Line across = rows[row(lane)], down = columns[column(lane)];
            const float size = ldexpf(fabsf(element(lane)), -across.exponent - down.exponent);
            doubtful = !(size >= safe_size_for_each_loss * (float(across.lossy) + float(down.lossy)) &&
                         isfinite(size));
          }
          for_each_flagged(doubtful, [&](int nth) {
            const float sum = dot_product(a, b, shape, row(nth), column(nth));
            if (lane == nth) element(nth) = sum;
          });
        }
      });
}

}  // namespace

void repair_product(const float* a, const float* b, float* c, MatmulShape shape, const Line* rows,
                    const Line* columns, Stream stream) {
  const int blocks = ceil_div(shape.m, warp_size) + ceil_div(shape.n, warp_size);
  repair_lines<<<blocks, max_block_threads, 0, stream>>>(a, b, c, shape, rows, columns);
}

}  // namespace photofinish::kernels
