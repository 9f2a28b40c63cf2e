// Hopper's pipeline: one thread has the copy engine keep a ring of stages full, and two warpgroups multiply.
//
// Operands never pass through registers, and no barrier stops the whole block. Blocks stay and take one tile
// after another, so the next tile's slices arrive while the last one's sums are stored. Two blocks, one above
// the other, form a cluster in which each fetches half of B for both.
#pragma once

#include "kernels/matmul/tensor/wgmma.cuh"

namespace photofinish::kernels {

template <int Planes, int Columns>
struct WarpgroupTiling {
  static constexpr int planes = Planes, rows = 128, columns = Columns, depth = box_columns;
  static constexpr int boxes_across = Columns / box_columns;
  static constexpr int warp_rows = 16, consumer_warps = rows / warp_rows;
  static constexpr int threads = (consumer_warps + 1) * warp_size;

  struct Stage {
    uint16_t a[Planes][rows][depth];
    uint16_t b[Planes][boxes_across][depth][box_columns];
  };
  static constexpr int stages = 192 * 1024 / sizeof(Stage);

  using OutputBox = uint16_t[warp_rows][box_columns];
  struct Shared {
    Stage ring[stages];
    OutputBox outputs[consumer_warps][2];
    Barrier full[stages], empty[stages];
  };
};

struct BoxMaps {
  CUtensorMap a, b, c;
  bool has_c;  ///< Only a finished bf16 matrix with aligned rows is stored by the copy engine.
  int cluster_blocks;
};

/// One part of K for one tile of C.
struct TileJob {
  int2 corner;
  int part;
  int slices;
};

template <class Tiling, class Work>
__device__ __forceinline__ void for_each_job(MatmulShape shape, Parts parts, int cluster_blocks,
                                             const Work& work) {
  const int across = ceil_div(shape.n, Tiling::columns),
            down = ceil_div(shape.m, cluster_blocks * Tiling::rows);
  const int rank = blockIdx.x % cluster_blocks;
  for (int job = blockIdx.x / cluster_blocks; job < across * down * parts.count;
       job += gridDim.x / cluster_blocks) {
    const int2 tile = tile_in_patch_order(job % (across * down), across, down, 16 / cluster_blocks);
    const int part = job / (across * down);
    work(TileJob{{tile.x * Tiling::columns, (tile.y * cluster_blocks + rank) * Tiling::rows},
                 part,
                 ceil_div(parts.depth_of(part, shape.k), Tiling::depth)});
  }
}

template <class Tiling>
__device__ __forceinline__ void produce(typename Tiling::Shared& shared, const BoxMaps& maps,
                                        MatmulShape shape, Parts parts) {
  const int rank = blockIdx.x % maps.cluster_blocks;
  RingPlace<Tiling::stages> place;
  for_each_job<Tiling>(shape, parts, maps.cluster_blocks, [&](const TileJob& job) {
    for (int slice = 0; slice < job.slices; ++slice, place.advance()) {
      shared.empty[place.stage].wait(place.parity ^ 1);  // On the first lap this passes at once.
      auto& stage = shared.ring[place.stage];
      Barrier& full = shared.full[place.stage];
      full.arrive_and_expect(sizeof stage);
      const int k = job.part * parts.depth + slice * Tiling::depth;
#pragma unroll
      for (int plane = 0; plane < Tiling::planes; ++plane) {
        load_box(stage.a[plane], maps.a, {k, job.corner.y, plane}, full);
#pragma unroll
        for (int box = 0; box < Tiling::boxes_across; ++box) {
          const int3 at{job.corner.x + box * box_columns, k, plane};
          if (maps.cluster_blocks == 1) {
            load_box(stage.b[plane][box], maps.b, at, full);
          } else if ((plane + box) % 2 == rank) {
            broadcast_box(stage.b[plane][box], maps.b, at, full, 2);
          }
        }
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
      : shared_(shared), first_row_(warp / 4 * 64), cluster_blocks_(cluster_blocks) {}

  /// All of K stays in the tensor core, and one slice is always under way.
  __device__ __forceinline__ void accumulate(float (&sums)[sum_count], int slices)
    requires(Tiling::planes == 1)
  {
    pin_in_place(sums);
    int running = start_slice(sums, true);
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
    const uint64_t a = describe_operand(stage.a[0][first_row_], sizeof stage.a[0]);
    const uint64_t b = describe_operand(stage.b, sizeof stage.b[0][0]);
    open_products();
    for_each_plane_pair<Tiling::planes>([&](int a_plane, int b_plane) {
#pragma unroll
      for (int k = 0; k < Tiling::depth; k += 16, add = true) {
        start_product<Tiling::planes>(sums, a + (a_plane * sizeof stage.a[0] + k * sizeof(uint16_t)) / 16,
                                      b + (b_plane * sizeof stage.b[0] + k * sizeof stage.b[0][0][0]) / 16,
                                      add);
      }
    });
    close_products();
    return index;
  }

  /// Every block of the cluster writes to this stage, so each is told.
  __device__ __forceinline__ void release(int stage) {
    const int lane = threadIdx.x % warp_size;
    if (lane < cluster_blocks_) shared_.empty[stage].arrive_in_block(lane);
  }

  typename Tiling::Shared& shared_;
  int first_row_;
  int cluster_blocks_;
  RingPlace<Tiling::stages> place_;
};

/// A warp rounds its sums into boxes, and goes on to its next tile while the copy engine stores them.
template <int Count, class Box>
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
                   "r"(two_bfloats(from[0], from[1])), "r"(two_bfloats(from[2], from[3])),
                   "r"(two_bfloats(from[4], from[5])), "r"(two_bfloats(from[6], from[7]))
                   : "memory");
    }
    publish_to_copy_engine();
    __syncwarp();
    if (lane == 0) store_box(boxes[box % 2], map, {corner.x + box * box_columns, corner.y});
  }
}

template <class Tiling, class Sink>
__global__ void __launch_bounds__(Tiling::threads, 1) warpgroup_tiled_product(
    [[maybe_unused]] const GRID_CONSTANT BoxMaps maps,
    [[maybe_unused]] const GRID_CONSTANT TensorProduct<Tiling::planes, Sink> product) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  extern __shared__ __align__(swizzle_bytes) unsigned char swizzled_memory[];
  auto& shared = *reinterpret_cast<typename Tiling::Shared*>(
      swizzled_memory + -shared_address(swizzled_memory) % swizzle_bytes);
  if (threadIdx.x < Tiling::stages) {
    shared.full[threadIdx.x].start(1);
    shared.empty[threadIdx.x].start(Tiling::consumer_warps * maps.cluster_blocks);
    publish_barriers();
  }
  sync_cluster();

  // The shuffle tells the compiler that a warp agrees on this, and so on its operands' addresses.
  const int warp = __shfl_sync(whole_warp, threadIdx.x / warp_size, 0);
  if (warp < Tiling::consumer_warps) {
    Consumer<Tiling> consumer(shared, warp, maps.cluster_blocks);
    for_each_job<Tiling>(product.shape(), product.parts, maps.cluster_blocks, [&](const TileJob& job) {
      float sums[Consumer<Tiling>::sum_count] = {};
      consumer.accumulate(sums, job.slices);
      const int2 corner{job.corner.x, job.corner.y + warp * Tiling::warp_rows};
      if (Tiling::planes == 1 && maps.has_c)
        return store_in_boxes(sums, shared.outputs[warp], maps.c, corner);
      store_sums(sums, product, job.part, corner);
    });
    wait_for_stored_boxes<0>();
  } else if (threadIdx.x % warp_size == 0) {
    produce<Tiling>(shared, maps, product.shape(), product.parts);
  }
  __syncwarp();
  sync_cluster();  // A block's shared memory must outlast what the other sends to it.
#endif
}

/// Returns false, and launches nothing, if the driver cannot describe the matrices to the copy engine.
template <class Tiling, class Sink>
bool launch_warpgroup_tiles(const TensorProduct<Tiling::planes, Sink>& product, Stream stream) {
  const MatmulShape shape = product.shape();
  const int down = ceil_div(shape.m, Tiling::rows);
  // A pair needs two boxes of B to share out, and must not add much of an idle row of tiles.
  const bool pairs = Tiling::planes * Tiling::boxes_across > 1 && (down % 2 == 0 || down > 32);
  BoxMaps maps{.cluster_blocks = pairs ? 2 : 1};
  if (!describe_boxes(maps.a, product.a, Tiling::rows) || !describe_boxes(maps.b, product.b, Tiling::depth))
    return false;
  if constexpr (Tiling::planes == 1) {
    maps.has_c =
        product.parts.count == 1 && shape.n % 8 == 0 &&
        describe_boxes(maps.c, Operand<1>{product.sink.c, shape.m, shape.n, shape.n}, Tiling::warp_rows);
  }

  constexpr int shared_bytes = sizeof(typename Tiling::Shared) + swizzle_bytes;
  const auto kernel = warpgroup_tiled_product<Tiling, Sink>;
  if (!allow_shared_bytes(kernel, shared_bytes)) return true;
  const int jobs =
      tile_count(shape, maps.cluster_blocks * Tiling::rows, Tiling::columns) * product.parts.count;
  const int clusters = std::min(jobs, multiprocessor_count() / maps.cluster_blocks);
  cudaLaunchAttribute cluster{.id = cudaLaunchAttributeClusterDimension};
  cluster.val.clusterDim = {unsigned(maps.cluster_blocks), 1, 1};
  const cudaLaunchConfig_t launch{
      dim3(clusters * maps.cluster_blocks), dim3(Tiling::threads), shared_bytes, stream, &cluster, 1};
  cudaLaunchKernelEx(&launch, kernel, maps, product);
  return true;
}

}  // namespace photofinish::kernels
