// Computes again, from the inputs, the elements of a split product that are in doubt. With ordinary data that
// is about one in a product.
#include "kernels/matmul/tensor/split.cuh"

namespace photofinish::kernels {
namespace {

// The work is rare, and its time is that of trips to memory one after another. So many loads go at once.
constexpr int threads = 512, loads_in_flight = 32;

/// The whole warp calls this together.
__device__ float dot_product(const float* a, const float* b, MatmulShape shape, int row, int column) {
  float sum = 0;
  for (int first = threadIdx.x % warp_size; first < shape.k; first += loads_in_flight * warp_size) {
    float2 factors[loads_in_flight];
#pragma unroll
    for (int i = 0; i < loads_in_flight; ++i) {
      const int k = first + i * warp_size;
      factors[i] =
          k < shape.k ? float2{a[row_start(row, shape.k) + k], b[row_start(k, shape.n) + column]} : float2{};
    }
#pragma unroll
    for (const float2& pair : factors) sum += pair.x * pair.y;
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

/// A block takes 32 rows, and searches those that are doubtful.
__global__ void __launch_bounds__(threads, 1)
    repair_rows(const float* a, const float* b, float* c, MatmulShape shape, const bool* doubtful_rows) {
  wait_for_last_kernel();
  const int first_row = blockIdx.x * warp_size, lane = threadIdx.x % warp_size;
  for_each_flagged(first_row + lane < shape.m && doubtful_rows[first_row + lane], [&](int nth_row) {
    float* row = c + row_start(first_row + nth_row, shape.n);
    for (int first = threadIdx.x - lane; first < shape.n; first += threads) {
      for_each_flagged(first + lane < shape.n && isnan(row[first + lane]), [&](int nth) {
        const float sum = dot_product(a, b, shape, first_row + nth_row, first + nth);
        if (lane == nth) row[first + nth] = sum;
      });
    }
  });
}

}  // namespace

void repair_product(const float* a, const float* b, float* c, MatmulShape shape, const bool* doubtful_rows,
                    Stream stream) {
  launch_early(repair_rows, ceil_div(shape.m, warp_size), threads, stream, a, b, c, shape, doubtful_rows);
}

}  // namespace photofinish::kernels
