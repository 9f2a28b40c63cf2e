// Tensor cores from Ampere on: with mma.sync, one instruction of a warp multiplies 16×16 by 16×8.
//
// The operands must lie in the lanes' registers in a fixed pattern, and ldmatrix puts them there from shared
// memory. As with register tiles, cp.async fetches the next slices meanwhile.
#pragma once

#include "kernels/common/async_copy.cuh"
#include "kernels/matmul/tensor/operands.cuh"

namespace photofinish::kernels {

template <int Planes>
struct WarpTiling {
  static constexpr int rows = 128, columns = 128, depth = 32;
  static constexpr int warp_rows = 64, warp_columns = 32;
  static constexpr int threads = rows / warp_rows * (columns / warp_columns) * warp_size;
  static constexpr int stages = 4 / Planes;  // Within the 99 KiB that every such card has.
  static constexpr int blocks_per_sm = 2 / Planes;

  /// The padding puts the eight rows that ldmatrix reads together into different banks.
  struct Stage {
    uint16_t a[Planes][rows][depth + 8];
    uint16_t b[Planes][depth][columns + 8];
  };
  static constexpr int shared_bytes = stages * sizeof(Stage);
};

/// Four 8×8 pieces. Each lane names one row of one piece, and gets two numbers of each.
template <bool Transposed>
__device__ __forceinline__ void load_pieces(uint32_t (&to)[4], const uint16_t* row) {
  if constexpr (Transposed) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                 : "r"(shared_address(row))
                 : "memory");
  } else {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                 : "r"(shared_address(row))
                 : "memory");
  }
}

template <int Planes>
__device__ __forceinline__ void warp_multiply_add(float* sums, const uint32_t* a, const uint32_t* b) {
#define MMA(type)                                                  \
  asm("mma.sync.aligned.m16n8k16.row.col.f32." type "." type       \
      ".f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};" \
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3]) \
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]))
  if constexpr (Planes == 1) {
    MMA("bf16");
  } else {
    MMA("f16");
  }
#undef MMA
}

/// Starts copying the rectangle at `corner`. What lies outside the matrix becomes zero.
template <int Planes, int Rows, int Pitch>
__device__ __forceinline__ void fetch_rectangle(uint16_t (&to)[Planes][Rows][Pitch],
                                                const Operand<Planes>& from, int2 corner) {
  constexpr int across = Pitch / 8 - 1, rows_at_once = WarpTiling<Planes>::threads / across;
  const int x = threadIdx.x % across * 8;
#pragma unroll
  for (int pass = 0; pass < Rows / rows_at_once; ++pass) {
    const int y = threadIdx.x / across + pass * rows_at_once;
    const int inside = corner.y + y < from.rows ? max(0, min(8, from.columns - corner.x - x)) : 0;
    const auto* first = from.first + (inside == 0 ? 0 : row_start(corner.y + y, from.pitch) + corner.x + x);
#pragma unroll
    for (int plane = 0; plane < Planes; ++plane) {
      copy_async_or_zero(&to[plane][y][x], first + plane * from.plane_size(), 2 * inside);
    }
  }
}

/// Adds a stage's product to a warp's sums, whose corner in the block's tile is `own`.
template <int Planes, int RowPieces, int Count>
__device__ __forceinline__ void multiply_stage(float (&sums)[RowPieces][Count],
                                               const typename WarpTiling<Planes>::Stage& stage, int2 own) {
  const int lane = threadIdx.x % warp_size;
  uint32_t b[Planes][Count / 4][4];  // Each is 32 deep and 8 wide.
#pragma unroll
  for (int i = 0; i < Planes * Count / 4; ++i) {
    load_pieces<true>(b[i % Planes][i / Planes], &stage.b[i % Planes][lane][own.x + i / Planes * 8]);
  }
#pragma unroll
  for (int piece = 0; piece < RowPieces; ++piece) {
    uint32_t a[Planes][2][4];  // Each is 16 high and 16 deep.
#pragma unroll
    for (int i = 0; i < 2 * Planes; ++i) {
      load_pieces<false>(a[i / 2][i % 2],
                         &stage.a[i / 2][own.y + piece * 16 + lane % 16][i % 2 * 16 + lane / 16 * 8]);
    }
    // For fp32 accuracy, a tensor core sums only one slice, and a rounding addition takes it from there.
    [[maybe_unused]] float slice_sums[Count] = {};
    float* target = Planes == 1 ? sums[piece] : slice_sums;
    for_each_plane_pair<Planes>([&](int a_plane, int b_plane) {
#pragma unroll
      for (int i = 0; i < Count / 2; ++i) {
        const int step = i / (Count / 4), across = i % (Count / 4);
        warp_multiply_add<Planes>(target + 4 * across, a[a_plane][step], b[b_plane][across] + 2 * step);
      }
    });
    if constexpr (Planes == 2) {
#pragma unroll
      for (int i = 0; i < Count; ++i) sums[piece][i] += slice_sums[i];
    }
  }
}

template <int Planes, class Sink>
__global__ void __launch_bounds__(WarpTiling<Planes>::threads, WarpTiling<Planes>::blocks_per_sm)
    warp_tiled_product([[maybe_unused]] const GRID_CONSTANT TensorProduct<Planes, Sink> product) {
#if __CUDA_ARCH__ >= 800
  using Tiling = WarpTiling<Planes>;
  extern __shared__ float4 shared_memory[];
  auto* stages = reinterpret_cast<typename Tiling::Stage*>(shared_memory);
  const MatmulShape shape = product.shape();
  const int2 tile = tile_in_patch_order(blockIdx.x, ceil_div(shape.n, Tiling::columns),
                                        ceil_div(shape.m, Tiling::rows), 16);
  const int2 corner{tile.x * Tiling::columns, tile.y * Tiling::rows};
  constexpr int warps_across = Tiling::columns / Tiling::warp_columns;
  const int warp = threadIdx.x / warp_size, part = blockIdx.y;
  const int2 own{warp % warps_across * Tiling::warp_columns, warp / warps_across * Tiling::warp_rows};

  const int slices = ceil_div(product.parts.depth_of(part, shape.k), Tiling::depth);
  const auto fetch = [&](int slice) {
    const int k = part * product.parts.depth + slice * Tiling::depth;
    if (slice < slices) {
      fetch_rectangle(stages[slice % Tiling::stages].a, product.a, {k, corner.y});
      fetch_rectangle(stages[slice % Tiling::stages].b, product.b, {corner.x, k});
    }
    commit_copies();
  };
  for (int slice = 0; slice < Tiling::stages - 1; ++slice) fetch(slice);

  float sums[Tiling::warp_rows / 16][Tiling::warp_columns / 2] = {};
  for (int slice = 0; slice < slices; ++slice) {
    wait_for_copies<Tiling::stages - 2>();
    __syncthreads();  // This slice is whole, and nobody still reads the one before.
    fetch(slice + Tiling::stages - 1);
    multiply_stage<Planes>(sums, stages[slice % Tiling::stages], own);
  }
#pragma unroll
  for (int piece = 0; piece < Tiling::warp_rows / 16; ++piece) {
    store_sums(sums[piece], product, part, {corner.x + own.x, corner.y + own.y + piece * 16});
  }
#endif
}

template <int Planes, class Sink>
void launch_warp_tiles(const TensorProduct<Planes, Sink>& product, Stream stream) {
  using Tiling = WarpTiling<Planes>;
  const auto kernel = warp_tiled_product<Planes, Sink>;
  if (!allow_shared_bytes(kernel, Tiling::shared_bytes)) return;
  const dim3 grid(tile_count(product.shape(), Tiling::rows, Tiling::columns), product.parts.count);
  kernel<<<grid, Tiling::threads, Tiling::shared_bytes, stream>>>(product);
}

}  // namespace photofinish::kernels
