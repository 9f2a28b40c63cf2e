// Tensor cores from Ampere on: each warp keeps a rectangle of C in registers, and updates it with mma.sync.
//
// As with register tiles, the next slices are on their way to shared memory, and the next fragments on their
// way to registers, while the current ones are multiplied. What differs between types of number is in
// warp_sums.cuh.
#pragma once

#include "kernels/matmul/tensor/swizzled_tile.cuh"
#include "kernels/matmul/tensor/warp_sums.cuh"
#include "kernels/matmul/tile_order.cuh"

namespace photofinish::kernels {

/// A block computes Rows×Columns of C, Depth of K at a time; each warp WarpRows×WarpColumns of that.
template <class Product, int Rows, int Columns, int Depth, int WarpRows, int WarpColumns, int Stages,
          int BlocksPerSm>
struct WarpTiling {
  using Number = typename Product::Number;
  using Sums = WarpSums<Number, Product::planes, WarpRows, WarpColumns>;
  static constexpr int rows = Rows, columns = Columns, depth = Depth;
  static constexpr int warp_rows = WarpRows, warp_columns = WarpColumns;
  static constexpr int stages = Stages, blocks_per_sm = BlocksPerSm;
  static constexpr int threads = rows / warp_rows * (columns / warp_columns) * warp_size;
  static_assert(depth % (2 * Sums::step) == 0, "two sets of fragments take turns");

  struct Stage {
    SwizzledTile<Number, rows, depth, Sums::a_together> a[Product::planes];
    SwizzledTile<Number, depth, columns, Sums::b_together> b[Product::planes];
  };
  static constexpr int shared_bytes = stages * sizeof(Stage);
};

/// One thread's share of copying a rectangle that moves along a matrix. What lies outside becomes zero.
template <int Rows, int Columns, int Threads, class Number, int Planes>
class RectangleCopier {
 public:
  __device__ RectangleCopier(const Operand<Number, Planes>& matrix, int2 corner)
      : matrix_(matrix),
        from_(matrix.first + row_start(corner.y + row(), matrix.pitch) + corner.x + column()),
        rows_left_(matrix.rows - corner.y - row()),
        columns_left_(matrix.columns - corner.x - column()) {}

  /// Does one of `shares` equal shares, so that the copies can be spread between the multiplications.
  template <int Together>
  __device__ __forceinline__ void copy(SwizzledTile<Number, Rows, Columns, Together> (&to)[Planes],
                                       bool needed, int share, int shares) const {
#pragma unroll
    for (int pass = 0; pass < Rows / rows_at_once; ++pass) {
      if (pass % shares != share) continue;
      const int y = pass * rows_at_once;
#pragma unroll
      for (int plane = 0; plane < Planes; ++plane) {
        copy_async_or_zero(to[plane].at({column(), row() + y % Together}, {0, y / Together * Together}),
                           from_ + row_start(y, matrix_.pitch) + plane * matrix_.plane_size(),
                           y < (needed && columns_left_ > 0 ? rows_left_ : 0));
      }
    }
  }

  __device__ __forceinline__ void move_right() { from_ += Columns, columns_left_ -= Columns; }
  __device__ __forceinline__ void move_down() { from_ += row_start(Rows, matrix_.pitch), rows_left_ -= Rows; }

 private:
  static constexpr int across = Columns / piece_numbers<Number>, rows_at_once = Threads / across;
  static_assert(Threads % across == 0 && Rows % rows_at_once == 0);

  __device__ static int row() { return threadIdx.x / across; }
  __device__ static int column() { return threadIdx.x % across * piece_numbers<Number>; }

  const Operand<Number, Planes>& matrix_;
  const Number* from_;
  int rows_left_, columns_left_;
};

template <class Tiling, class Product>
__global__ void __launch_bounds__(Tiling::threads, Tiling::blocks_per_sm)
    warp_tiled_product([[maybe_unused]] const GRID_CONSTANT Product product,
                       [[maybe_unused]] TileOrder order) {
#if __CUDA_ARCH__ >= 800
  using Sums = typename Tiling::Sums;
  using Number = typename Product::Number;
  extern __shared__ __align__(128) unsigned char lined_memory[];
  auto* stages = reinterpret_cast<typename Tiling::Stage*>(lined_memory);
  const MatmulShape shape = product.shape();
  const int2 tile = order[blockIdx.x];
  const int2 corner{tile.x * Tiling::columns, tile.y * Tiling::rows};
  constexpr int warps_across = Tiling::columns / Tiling::warp_columns, steps = Tiling::depth / Sums::step;
  const int warp = threadIdx.x / warp_size, part = blockIdx.y, first_k = part * product.parts.depth;
  const int2 own{warp % warps_across * Tiling::warp_columns, warp / warps_across * Tiling::warp_rows};

  RectangleCopier<Tiling::rows, Tiling::depth, Tiling::threads, Number, Product::planes> a(
      product.a, {first_k, corner.y});
  RectangleCopier<Tiling::depth, Tiling::columns, Tiling::threads, Number, Product::planes> b(
      product.b, {corner.x, first_k});
  const auto fetch = [&](int stage, bool needed, int share, int shares) {
    a.copy(stages[stage].a, needed, share, shares), b.copy(stages[stage].b, needed, share, shares);
    if (share == shares - 1) a.move_right(), b.move_down(), commit_copies();
  };
  const int slices = ceil_div(product.parts.depth_of(part, shape.k), Tiling::depth);
#pragma unroll
  for (int ahead = 0; ahead < Tiling::stages - 1; ++ahead) fetch(ahead, ahead < slices, 0, 1);
  wait_for_copies<Tiling::stages - 2>();
  __syncthreads();

  Sums sums;
  typename Sums::Fragments fragments[2];
  Sums::load(fragments[0], stages[0], own, 0);
  int reading = 0, writing = Tiling::stages - 1;
  for (int left = slices; left > 0; --left) {
#pragma unroll
    for (int step = 0; step < steps; ++step) {
      // The barrier comes a step early, so that the last products hide the next slice's first loads.
      if (step == steps - 1) {
        wait_for_copies<Tiling::stages - 2>();
        __syncthreads();
        writing = reading;
        reading = reading == Tiling::stages - 1 ? 0 : reading + 1;
      }
      Sums::load(fragments[(step + 1) % 2], stages[reading], own, (step + 1) % steps * Sums::step);
      if (step < steps - 1) fetch(writing, left >= Tiling::stages, step, steps - 1);
      sums.multiply(fragments[step % 2]);
    }
  }
  wait_for_copies<0>();
  sums.finish(product, part, {corner.x + own.x, corner.y + own.y});
#endif
}

template <class Tiling, class Product>
void launch_warp_tiles(const Product& product, Stream stream) {
  const auto kernel = warp_tiled_product<Tiling, Product>;
  if (!allow_shared_bytes(kernel, Tiling::shared_bytes)) return;
  const TileOrder order(product.shape(), Tiling::rows, Tiling::columns);
  kernel<<<dim3(order.count(), product.parts.count), Tiling::threads, Tiling::shared_bytes, stream>>>(product,
                                                                                                      order);
}

}  // namespace photofinish::kernels
