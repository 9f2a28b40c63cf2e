// What keeps the split product from ever being silently wrong.
//
// In the planes' units, a lossy value is off by at most 2^-25 and meets a factor under 2^15. An element of C
// that is 2^23 times all such errors together has lost nothing. Any other, NaN included, is computed again
// from the inputs. With ordinary data that is a rare element of a few lines.
#include "kernels/matmul/tensor/split.cuh"

namespace photofinish::kernels {
namespace {

// The work is rare, and its time is that of trips to memory one after another. So many loads go at once.
constexpr int threads = 256, loads_in_flight = 32, elements_each = 16;
constexpr float safe_size_for_each_loss = 0x1p13F;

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

/// Calls `visit(i)` for each bit that is set.
template <class Visit>
__device__ __forceinline__ void for_each_bit(unsigned bits, const Visit& visit) {
  for (; bits != 0; bits &= bits - 1) visit(__ffs(bits) - 1);
}

/// A block takes 32 rows or 32 columns, and searches those that have lossy values.
__global__ void __launch_bounds__(threads, 2)
    repair_lines(const float* a, const float* b, float* c, MatmulShape shape, const Line* rows,
                 const Line* columns) {
  wait_for_last_kernel();
  const int row_blocks = ceil_div(shape.m, warp_size), lane = threadIdx.x % warp_size;
  const bool along_row = blockIdx.x < row_blocks;
  const int first_line = (blockIdx.x - (along_row ? 0 : row_blocks)) * warp_size;
  const int lines = along_row ? shape.m : shape.n, length = along_row ? shape.n : shape.m;
  const bool lossy = first_line + lane < lines && (along_row ? rows : columns)[first_line + lane].lossy > 0;

  for_each_bit(__ballot_sync(whole_warp, lossy), [&](int line) {
    const auto row = [&](int nth) { return along_row ? first_line + line : nth; };
    const auto column = [&](int nth) { return along_row ? nth : first_line + line; };
    const auto element = [&](int nth) -> float& { return c[row_start(row(nth), shape.n) + column(nth)]; };
    const auto is_doubtful = [&](int nth) {
      const Line across = rows[row(nth)], down = columns[column(nth)];
      const float size = ldexpf(fabsf(element(nth)), -across.exponent - down.exponent);
      const bool safe =
          (size >= safe_size_for_each_loss * (float(across.lossy) + float(down.lossy))) & isfinite(size);
      // Where a lossy row crosses a lossy column, the element is the row's.
      return !safe & (along_row | (across.lossy == 0));
    };
    for (int first = threadIdx.x - lane; first < length; first += elements_each * threads) {
      unsigned doubtful = 0;
#pragma unroll
      for (int i = 0; i < elements_each; ++i) {
        const int nth = first + i * threads + lane;
        doubtful |= (is_doubtful(min(nth, length - 1)) & (nth < length)) << i;
      }
#pragma unroll 1
      for (int i = 0; i < elements_each; ++i) {
        for_each_bit(__ballot_sync(whole_warp, doubtful >> i & 1), [&](int owner) {
          const int nth = first + i * threads + owner;
          const float sum = dot_product(a, b, shape, row(nth), column(nth));
          if (lane == owner) element(nth) = sum;
        });
      }
    }
  });
}

}  // namespace

void repair_product(const float* a, const float* b, float* c, MatmulShape shape, const Line* rows,
                    const Line* columns, Stream stream) {
  const int blocks = ceil_div(shape.m, warp_size) + ceil_div(shape.n, warp_size);
  launch_early(repair_lines, blocks, threads, stream, a, b, c, shape, rows, columns);
}

}  // namespace photofinish::kernels
