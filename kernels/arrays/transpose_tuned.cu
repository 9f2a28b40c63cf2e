// A transpose at the speed of a copy. The tile is larger, so that memory sees long runs on both sides, and
// each thread has many loads under way before it needs the first.
//
// Memory is written in sectors of 32 bytes, and one that is only partly written has to be read first. Where
// the output's rows do not start on a sector, each row of the tile is therefore shifted back until it does.
#include "kernels/arrays/arrays.hpp"
#include "kernels/common/grid.cuh"

namespace photofinish::kernels {
namespace {

constexpr int side = 64;
constexpr int threads = 512;
constexpr int lines_at_once = threads / side;
constexpr int sector_floats = 8;

/// `Overlap` is how many rows above its own a tile holds, for the shifts.
template <int Overlap>
__global__ void __launch_bounds__(threads)
    transpose_tiles(const float* __restrict__ in, float* __restrict__ out, int rows, int columns,
                    int tiles_down) {
  constexpr int loads = (side + Overlap) / lines_at_once;
  __shared__ float tile[side + Overlap][side + 1];
  // Successive blocks go down the input, and so write on where the one before has stopped.
  const int top = blockIdx.x % tiles_down * side - Overlap;
  const int left = blockIdx.x / tiles_down * side;
  const int along = threadIdx.x % side;
  const int first_line = threadIdx.x / side;

  float held[loads];
#pragma unroll
  for (int i = 0; i < loads; ++i) {
    const int row = top + first_line + i * lines_at_once;
    held[i] = row >= 0 && row < rows && left + along < columns ? in[row * columns + left + along] : 0;
  }
#pragma unroll
  for (int i = 0; i < loads; ++i) tile[first_line + i * lines_at_once][along] = held[i];
  __syncthreads();

#pragma unroll
  for (int x = first_line; x < side; x += lines_at_once) {
    if (left + x >= columns) return;
    const int start = (left + x) * rows;
    const int y = Overlap + along - (Overlap > 0 ? start % sector_floats : 0);
    if (top + y >= 0 && top + y < rows) out[start + top + y] = tile[y][x];
  }
}

template <int Overlap>
void launch(const float* in, float* out, int rows, int columns, Stream stream) {
  const int tiles_down = ceil_div(rows + Overlap, side);
  transpose_tiles<Overlap>
      <<<tiles_down * ceil_div(columns, side), threads, 0, stream>>>(in, out, rows, columns, tiles_down);
}

}  // namespace

void transpose_tuned(const float* in, float* out, int rows, int columns, Stream stream) {
  (rows % sector_floats == 0 ? launch<0> : launch<sector_floats>)(in, out, rows, columns, stream);
}

}  // namespace photofinish::kernels
