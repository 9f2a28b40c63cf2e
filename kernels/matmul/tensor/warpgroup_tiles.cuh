// Hopper's pipeline: one thread has the copy engine keep a ring of stages full, and two warpgroups multiply.
//
// Operands never pass through registers, and no barrier stops the whole block. Blocks stay and take one tile
// after another, so the next tile's slices arrive while the last one's sums are stored. Two blocks, one above
// the other, form a cluster in which each fetches half of B for both.
#pragma once

#include "kernels/matmul/tensor/wgmma.cuh"
#include "kernels/matmul/tile_order.cuh"

namespace photofinish::kernels {

template <class Product, int Rows, int Columns, int Depth>
struct WarpgroupTiling {
  using Number = typename Product::Number;
  static constexpr int planes = Product::planes, rows = Rows, columns = Columns, depth = Depth;
  static constexpr int boxes_across = Columns / box_columns, boxes_deep = Depth / box_columns;
  static constexpr int warp_rows = 16, consumer_warps = rows / warp_rows;
  static constexpr int threads = (consumer_warps + 1) * warp_size;

  struct Stage {
    uint16_t a[planes][boxes_deep][rows][box_columns];
    uint16_t b[planes][boxes_across][depth][box_columns];
  };
  static constexpr int stages = 192 * 1024 / sizeof(Stage);

  using OutputBox = uint16_t[warp_rows][box_columns];
  struct Shared {
    Stage ring[stages];
    OutputBox outputs[consumer_warps][2];
    Barrier full[stages], empty[stages];
  };
  static constexpr int shared_bytes = sizeof(Shared) + swizzle_bytes;
};

struct BoxMaps {
  CUtensorMap a, b, c;
  bool has_c;  ///< Only a finished matrix of 16-bit numbers with aligned rows is stored by the copy engine.
  int a_rows;  ///< Of a box, which need not be higher than A.
};

/// One part of K for one tile of C.
struct TileJob {
  int2 corner;
  int part;
  int slices;
};

struct TileJobs {
  TileOrder order;  ///< Of a cluster's tiles, taken as one.
  Divisor part_count;
  int paired;  ///< One if a cluster has two blocks, and else zero.

  template <class Tiling, class Work>
  __device__ __forceinline__ void for_each(Parts parts, int k, const Work& work) const {
    for (int job = blockIdx.x >> paired; job < order.count() * parts.count; job += gridDim.x >> paired) {
      const int nth = part_count.quotient(job), part = job - nth * parts.count;
      const int2 tile = order[nth];
      const int row = (tile.y << paired) + (blockIdx.x & paired);
      work(TileJob{{tile.x * Tiling::columns, row * Tiling::rows},
                   part,
                   ceil_div(parts.depth_of(part, k), Tiling::depth)});
    }
  }
};

template <class Tiling>
__device__ __forceinline__ void produce(typename Tiling::Shared& shared, const BoxMaps& maps,
                                        const TileJobs& jobs, Parts parts, int depth) {
  RingPlace<Tiling::stages> place;
  const int stage_bytes = Tiling::planes * (maps.a_rows + Tiling::columns) * Tiling::depth * sizeof(uint16_t);
  jobs.for_each<Tiling>(parts, depth, [&](const TileJob& job) {
#pragma unroll 1
    for (int slice = 0; slice < job.slices; ++slice, place.advance()) {
      shared.empty[place.stage].wait(place.parity ^ 1);  // On the first lap this passes at once.
      auto& stage = shared.ring[place.stage];
      Barrier& full = shared.full[place.stage];
      full.arrive_and_expect(stage_bytes);
      const int k = job.part * parts.depth + slice * Tiling::depth;
#pragma unroll
      for (int plane = 0; plane < Tiling::planes; ++plane) {
#pragma unroll
        for (int box = 0; box < Tiling::boxes_across; ++box) {
          const int3 at{job.corner.x + box * box_columns, k, plane};
          if (!jobs.paired) {
            load_box(stage.b[plane][box], maps.b, at, full);
          } else if ((plane + box + slice + blockIdx.x) % 2 == 0) {
            broadcast_box(stage.b[plane][box], maps.b, at, full);
          }
        }
#pragma unroll
        for (int box = 0; box < Tiling::boxes_deep; ++box)
          load_box(stage.a[plane][box], maps.a, {k + box * box_columns, job.corner.y, plane}, full);
      }
    }
  });
}

/// A warpgroup's share of the stages, in the order in which they are filled.
template <class Tiling>
class Consumer {
 public:
  static constexpr int sum_count = Tiling::columns / 2;

  __device__ Consumer(typename Tiling::Shared& shared, int warp, int cluster_blocks)
      : shared_(shared),
        first_a_(describe_operand(shared.ring[0].a[0][0][warp / 4 * 64], sizeof shared.ring[0].a[0][0])),
        first_b_(describe_operand(shared.ring[0].b, sizeof shared.ring[0].b[0][0])),
        releases_(threadIdx.x % warp_size < cluster_blocks) {}

  /// All of K stays in the tensor core, and one slice is always under way.
  __device__ __forceinline__ void accumulate(float (&sums)[sum_count], int slices)
    requires(Tiling::planes == 1)
  {
    pin_in_place(sums);
    int running = start_slice(sums, true);
#pragma unroll 1
    for (int slice = 1; slice < slices; ++slice) {
      const int next = start_slice(sums, true);
      wait_for_products<1>();
      release(running);
      running = next;
    }
    wait_for_products<0>();
    release(running);
    pin_in_place(sums);
  }

  /// A tensor core cuts its sums off where an addition would round them, and that bias builds up. So it sums
  /// one slice only. While this warpgroup adds that to its total, the other has the tensor cores.
  __device__ __forceinline__ void accumulate(float (&sums)[sum_count], int slices)
    requires(Tiling::planes == 2)
  {
    float slice_sums[sum_count] = {};
    for (int slice = 0; slice < slices; ++slice) {
      pin_in_place(slice_sums);
      const int running = start_slice(slice_sums, false);
      wait_for_products<0>();
      release(running);
      pin_in_place(slice_sums);
#pragma unroll
      for (int i = 0; i < sum_count; ++i) sums[i] += slice_sums[i];
    }
  }

 private:
  /// Returns the stage that the products read.
  __device__ __forceinline__ int start_slice(float (&sums)[sum_count], bool add) {
    const int index = place_.stage;
    shared_.full[index].wait(place_.parity);
    place_.advance();
    const auto& stage = shared_.ring[index];
    open_products();
    for_each_plane_pair<Tiling::planes>([&](int a_plane, int b_plane) {
#pragma unroll
      for (int k = 0; k < Tiling::depth; k += 16, add = true) {
        const int a = a_plane * sizeof stage.a[0] + k / box_columns * sizeof stage.a[0][0] +
                      k % box_columns * sizeof(uint16_t);
        const int b = b_plane * sizeof stage.b[0] + k * sizeof stage.b[0][0][0];
        const uint32_t ring = index * (sizeof stage / 16);
        start_product<typename Tiling::Number>(sums, first_a_ + ring + a / 16, first_b_ + ring + b / 16, add);
      }
    });
    close_products();
    return index;
  }

  /// Both blocks that share B write to this stage, so each is told.
  __device__ __forceinline__ void release(int stage) {
    if (releases_) shared_.empty[stage].arrive_in_block(threadIdx.x % warp_size);
  }

  typename Tiling::Shared& shared_;
  uint32_t first_a_, first_b_;
  bool releases_;
  RingPlace<Tiling::stages> place_;
};

/// A warp rounds its sums into boxes, and goes on to its next tile while the copy engine stores them.
template <class Number, int Count, class Box>
__device__ __forceinline__ void store_in_boxes(const float (&sums)[Count], Box (&boxes)[2],
                                               const CUtensorMap& map, int2 corner) {
  constexpr int box_sums = box_columns / 2;
  const int lane = threadIdx.x % warp_size, row = lane % 16;
#pragma unroll
  for (int box = 0; box < Count / box_sums; ++box) {
    // After an odd number of boxes, the next tile starts in the one that was used last.
    if (lane == 0)
      box == 0 && Count / box_sums % 2 == 1 ? wait_for_stored_boxes<0>() : wait_for_stored_boxes<1>();
    __syncwarp();
#pragma unroll
    for (int piece = 0; piece < box_columns / 8; piece += 2) {
      const float* from = &sums[box * box_sums + piece * 4];
      asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1,%2,%3,%4};" ::"r"(
                       shared_address(&boxes[box % 2][row][((piece + lane / 16) ^ row % 8) * 8])),
                   "r"(two_rounded<Number>(from[0], from[1])), "r"(two_rounded<Number>(from[2], from[3])),
                   "r"(two_rounded<Number>(from[4], from[5])), "r"(two_rounded<Number>(from[6], from[7]))
                   : "memory");
    }
    publish_to_copy_engine();
    __syncwarp();
    if (lane == 0) store_box(boxes[box % 2], map, {corner.x + box * box_columns, corner.y});
  }
}

template <class Tiling, class Product>
__global__ void __launch_bounds__(Tiling::threads, 1)
    warpgroup_tiled_product([[maybe_unused]] const GRID_CONSTANT BoxMaps maps,
                            [[maybe_unused]] const GRID_CONSTANT Product product,
                            [[maybe_unused]] const GRID_CONSTANT TileJobs jobs) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  extern __shared__ __align__(swizzle_bytes) unsigned char swizzled_memory[];
  auto& shared = *reinterpret_cast<typename Tiling::Shared*>(
      swizzled_memory + -shared_address(swizzled_memory) % swizzle_bytes);
  // The shuffle tells the compiler that a warp agrees on this, and so on its operands' addresses.
  const int warp = __shfl_sync(whole_warp, threadIdx.x / warp_size, 0);
  if (warp == 1 && is_elected()) prefetch_description(maps.b), prefetch_description(maps.a);
  if (warp == 2 && maps.has_c && is_elected()) prefetch_description(maps.c);
  if (threadIdx.x < Tiling::stages) {
    shared.full[threadIdx.x].start(1);
    shared.empty[threadIdx.x].start(Tiling::consumer_warps << jobs.paired);
    publish_barriers();
  }
  if (jobs.paired) meet_cluster();
  __syncthreads();
  let_next_kernel_start();

  if (warp < Tiling::consumer_warps) {
    Consumer<Tiling> consumer(shared, warp, 1 << jobs.paired);
    jobs.for_each<Tiling>(product.parts, product.a.columns, [&](const TileJob& job) {
      float sums[Consumer<Tiling>::sum_count] = {};
      consumer.accumulate(sums, job.slices);
      const int2 corner{job.corner.x, job.corner.y + warp * Tiling::warp_rows};
      if (Tiling::planes == 1 && maps.has_c)
        return store_in_boxes<typename Tiling::Number>(sums, shared.outputs[warp], maps.c, corner);
      store_sums(sums, product, job.part, corner);
    });
    wait_for_stored_boxes<0>();
  } else if (is_elected()) {
    wait_for_last_kernel();  // Nothing else in the block goes to global memory before the first boxes have
                             // come.
    produce<Tiling>(shared, maps, jobs, product.parts, product.a.columns);
  }
  __syncwarp();
  if (jobs.paired) meet_cluster();  // A block's shared memory must outlast what the other sends to it.
#endif
}

/// Two blocks must start and end together, which pays where they have much to share or the cache is slow to
/// give it. They must not add much of an idle row of tiles.
template <class Tiling, class Product>
bool gains_from_pairs(const Product& product) {
  const int down = ceil_div(product.a.rows, Tiling::rows);
  const bool straddles_lines = product.b.pitch % box_columns != 0;
  const bool one_wave = product.parts.count == 1 &&
                        tile_count(product.shape(), Tiling::rows, Tiling::columns) <= multiprocessor_count();
  const bool much_to_share =
      Tiling::planes * product.parts.depth >= 2048 && (Tiling::planes == 2 || !one_wave);
  return (down % 2 == 0 || down > 20) && (straddles_lines || much_to_share);
}

template <class Tiling, class Product>
void launch_warpgroup_tiles(const Product& product, Stream stream) {
  const MatmulShape shape = product.shape();
  BoxMaps maps{.a_rows = std::min(Tiling::rows, round_up(shape.m, 8))};
  describe_boxes(maps.a, product.a, maps.a_rows);
  describe_boxes(maps.b, product.b, Tiling::depth);
  if constexpr (Tiling::planes == 1) {
    const Operand<typename Tiling::Number> c{product.sink.c, shape.m, shape.n, shape.n};
    maps.has_c = product.parts.count == 1 && shape.n % 8 == 0;
    if (maps.has_c) describe_boxes(maps.c, c, Tiling::warp_rows);
  }

  const auto kernel = warpgroup_tiled_product<Tiling, Product>;
  if (!allow_shared_bytes(kernel, Tiling::shared_bytes)) return;
  const int cluster_blocks = gains_from_pairs<Tiling>(product) ? 2 : 1;
  const TileJobs jobs{{shape, cluster_blocks * Tiling::rows, Tiling::columns, 16 / cluster_blocks},
                      Divisor(product.parts.count),
                      cluster_blocks - 1};
  const int clusters =
      std::min(jobs.order.count() * product.parts.count, multiprocessor_count() / cluster_blocks);
  cudaLaunchAttribute attributes[2]{};
  if (Tiling::planes == 2)
    attributes[0] = early_start(kernel);  // Only there do kernels of this call come before it.
  if (jobs.paired) attributes[1].id = cudaLaunchAttributeClusterDimension;
  attributes[1].val.clusterDim = {2, 1, 1};
  const cudaLaunchConfig_t launch{
      dim3(clusters * cluster_blocks), dim3(Tiling::threads), Tiling::shared_bytes, stream, attributes, 2};
  cudaLaunchKernelEx(&launch, kernel, maps, product, jobs);
}

}  // namespace photofinish::kernels
