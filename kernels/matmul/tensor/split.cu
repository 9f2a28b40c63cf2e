// Scales and splits both inputs, at the speed of memory. A row of A is read twice by one block, the second
// time from the cache. A column of B is spread over many blocks, so its scale takes a kernel of its own.
#include "kernels/matmul/tensor/split.cuh"

namespace photofinish::kernels {
namespace {

constexpr int loads_in_flight = 4;
constexpr int patch_warps = 8, patch_rows = 32, patch_columns = 4 * warp_size;
constexpr int thread_rows = patch_rows / patch_warps;

struct Four {
  float value[4];
};

/// Zeros beyond the matrix.
__device__ __forceinline__ Four load_four(const float* matrix, const SplitMatrix& size, int row, int column) {
  if (row >= size.rows || column >= size.columns) return {};
  const float* from = matrix + row_start(row, size.columns) + column;
  if (size.columns % 4 == 0) {
    const float4 four = __ldg(reinterpret_cast<const float4*>(from));
    return {four.x, four.y, four.z, four.w};
  }
  Four four;
#pragma unroll
  for (int i = 0; i < 4; ++i) four.value[i] = column + i < size.columns ? __ldg(from + i) : 0;
  return four;
}

__device__ __forceinline__ float larger_finite(float largest, float value) {
  return isfinite(value) ? fmaxf(largest, fabsf(value)) : largest;
}

__device__ __forceinline__ int exponent_for(float largest) {
  return largest == 0 ? lowest_exponent : ilogbf(largest) - top_exponent;
}

/// A line's scale, as two factors: it may be more than one float can hold.
struct Scale {
  __device__ explicit Scale(int exponent)
      : first(power_of_two(-exponent / 2)), second(power_of_two(-exponent - -exponent / 2)) {}

  float first, second;
};

/// Calls `lossy(i)` for each value that the planes do not hold in full.
template <class ScaleOf, class Lossy>
__device__ __forceinline__ void store_four(const Four& four, const SplitMatrix& to, int row, int column,
                                           const ScaleOf& scale_of, const Lossy& lossy) {
  if (row >= to.rows || column >= to.pitch) return;
  __align__(8) half high[4], low[4];
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const float scaled = four.value[i] * scale_of(i).first * scale_of(i).second;
    high[i] = __float2half_rn(scaled);
    low[i] = __float2half_rn(scaled - __half2float(high[i]));
    if (four.value[i] != 0 && !(fabsf(scaled) >= smallest_whole_value && isfinite(scaled))) lossy(i);
  }
  Half* first = to.planes + row_start(row, to.pitch) + column;
  *reinterpret_cast<uint2*>(first) = *reinterpret_cast<const uint2*>(high);
  *reinterpret_cast<uint2*>(first + to.operand().plane_size()) = *reinterpret_cast<const uint2*>(low);
}

/// Also clears B's lines and the doubts, which saves a launch.
__global__ void __launch_bounds__(max_block_threads)
    split_rows(const float* a, SplitMatrix to, Line* b_lines, int b_columns, bool* doubtful_rows) {
  __shared__ Line line;
  let_next_kernel_start();
  const int row = blockIdx.x;
  for (size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < b_columns;
       i += size_t{gridDim.x} * blockDim.x) {
    b_lines[i] = {lowest_exponent, 0};
  }
  if (threadIdx.x == 0) line = {lowest_exponent, 0};
  __syncthreads();

  const auto for_each_four = [&](const auto& use) {
    const int stride = 4 * blockDim.x;
    for (int first = 4 * threadIdx.x; first < to.pitch; first += loads_in_flight * stride) {
      Four held[loads_in_flight];
#pragma unroll
      for (int i = 0; i < loads_in_flight; ++i) held[i] = load_four(a, to, row, first + i * stride);
#pragma unroll
      for (int i = 0; i < loads_in_flight; ++i) use(held[i], first + i * stride);
    }
  };
  float largest = 0;
  for_each_four([&](const Four& four, int) {
    for (const float value : four.value) largest = larger_finite(largest, value);
  });
  atomicMax(&line.exponent, exponent_for(largest));
  __syncthreads();

  const Scale scale(line.exponent);
  for_each_four([&](const Four& four, int column) {
    store_four(four, to, row, column, [&](int) { return scale; }, [&](int) { atomicAdd(&line.lossy, 1); });
  });
  __syncthreads();
  if (threadIdx.x == 0) to.lines[row] = line, doubtful_rows[row] = false;
}

/// This thread's first column and row in a patch that is `rows` high.
__device__ int2 place_in_patch(int patch, const SplitMatrix& size, int rows) {
  const int across = ceil_div(size.columns, patch_columns);
  return {patch % across * patch_columns + 4 * int(threadIdx.x % warp_size),
          patch / across * rows + int(threadIdx.x / warp_size)};
}

/// Taller patches than the split's, for fewer atomic operations.
constexpr int scan_rows = 2 * patch_rows;

__global__ void __launch_bounds__(patch_warps* warp_size) find_column_scales(const float* b, SplitMatrix to) {
  __shared__ __align__(16) float warps_largest[patch_warps][patch_columns];
  let_next_kernel_start();
  const int2 place = place_in_patch(blockIdx.x, to, scan_rows);
  Four held[scan_rows / patch_warps];
#pragma unroll
  for (int i = 0; i < scan_rows / patch_warps; ++i)
    held[i] = load_four(b, to, place.y + i * patch_warps, place.x);
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    float largest = 0;
    for (const Four& four : held) largest = larger_finite(largest, four.value[i]);
    warps_largest[threadIdx.x / warp_size][place.x % patch_columns + i] = largest;
  }
  __syncthreads();

  wait_for_last_kernel();  // It clears the lines, and leaves B alone.
  const int column = place.x / patch_columns * patch_columns + threadIdx.x;
  if (threadIdx.x >= patch_columns || column >= to.columns) return;
  float largest = 0;
  for (const auto& warp : warps_largest) largest = fmaxf(largest, warp[threadIdx.x]);
  atomicMax(&to.lines[column].exponent, exponent_for(largest));
}

/// Starts at the end of B, which the search for scales has just left in the L2 cache.
__global__ void __launch_bounds__(patch_warps* warp_size) split_columns(const float* b, SplitMatrix to) {
  let_next_kernel_start();
  const int2 place = place_in_patch(gridDim.x - 1 - blockIdx.x, to, patch_rows);
  Four held[thread_rows];
#pragma unroll
  for (int i = 0; i < thread_rows; ++i) held[i] = load_four(b, to, place.y + i * patch_warps, place.x);
  wait_for_last_kernel();
  const auto scale_of = [&](int i) { return Scale(to.lines[min(place.x + i, to.columns - 1)].exponent); };
  const Scale scales[]{scale_of(0), scale_of(1), scale_of(2), scale_of(3)};
#pragma unroll
  for (int row = 0; row < thread_rows; ++row) {
    store_four(
        held[row], to, place.y + row * patch_warps, place.x, [&](int i) { return scales[i]; },
        [&](int i) { atomicAdd(&to.lines[place.x + i].lossy, 1); });
  }
}

}  // namespace

void split_operands(const float* a, const float* b, const SplitMatrix& split_a, const SplitMatrix& split_b,
                    bool* doubtful_rows, Stream stream) {
  const int row_threads =
      std::min(round_up(ceil_div(split_a.columns, 4 * loads_in_flight), warp_size), max_block_threads);
  split_rows<<<split_a.rows, row_threads, 0, stream>>>(a, split_a, split_b.lines, split_b.columns,
                                                       doubtful_rows);
  const auto patches = [&](int rows) {
    return ceil_div(split_b.rows, rows) * ceil_div(split_b.columns, patch_columns);
  };
  launch_early(find_column_scales, patches(scan_rows), patch_warps * warp_size, stream, b, split_b);
  launch_early(split_columns, patches(patch_rows), patch_warps * warp_size, stream, b, split_b);
}

}  // namespace photofinish::kernels
