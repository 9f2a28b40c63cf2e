// Hopper's pipeline: one thread has the copy engine keep a ring of stages full, and warpgroups multiply.
//
// Operands never pass through registers, and no barrier stops the whole block. Blocks stay and take one tile
// after another, so the next tile's slices arrive while the last one's sums are stored. Two blocks, one above
// the other, may form a cluster in which each fetches half of B for both.
#pragma once

#include "kernels/matmul/tensor/box_stores.cuh"
#include "kernels/matmul/tensor/cluster_sums.cuh"
#include "kernels/matmul/tensor/stage_ring.cuh"

namespace photofinish::kernels {

template <class Tiling, class Product>
__global__ void __launch_bounds__(Tiling::threads, 1)
    warpgroup_tiled_product([[maybe_unused]] const GRID_CONSTANT BoxMaps maps,
                            [[maybe_unused]] const GRID_CONSTANT Product product,
                            [[maybe_unused]] const GRID_CONSTANT TileJobs jobs) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  extern __shared__ __align__(swizzle_bytes) unsigned char swizzled_memory[];
  auto& shared = *reinterpret_cast<typename Tiling::Shared*>(
      swizzled_memory + -shared_address(swizzled_memory) % swizzle_bytes);
  [[maybe_unused]] auto& part_sums = reinterpret_cast<PartSums<Tiling>&>(shared.ring);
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
      if constexpr (Tiling::turned) {
        store_turned<typename Tiling::Number>(sums, shared.outputs, maps.c, job.corner, warp);
      } else {
        if constexpr (Tiling::sums_in_clusters) {
          if (product.parts.in_cluster) return leave_part<Tiling>(sums, part_sums, warp);
        }
        const int2 corner{job.corner.x, job.corner.y + warp * Tiling::warp_rows};
        if (Tiling::planes == 1 && maps.has_c)
          return store_in_boxes<typename Tiling::Number, Tiling::warp_boxes>(
              sums, &shared.outputs[Tiling::warp_boxes * warp], maps.c, corner);
        store_sums(sums, product, job.part, corner);
      }
    });
    wait_for_stored_boxes<0>();
  } else if (is_elected()) {
    // Nothing else in the block goes to global memory before the first boxes have come.
    wait_for_last_kernel();
    produce<Tiling>(shared, maps, jobs, product.parts, product.a.columns);
  }
  __syncwarp();
  if constexpr (Tiling::sums_in_clusters) {
    if (product.parts.in_cluster) {
      jobs.for_each<Tiling>(product.parts, product.a.columns, [&](const TileJob& job) {
#define PARTS(n)                \
  if (product.parts.count == n) \
    add_cluster_parts<Tiling, n>(part_sums, job.part, product.sink.c, product.shape(), job.corner);
        PARTS(2) PARTS(3) PARTS(4) PARTS(6) PARTS(7) PARTS(8)
      });
      __syncwarp();
    }
  }
  if (jobs.paired || product.parts.in_cluster)
    meet_cluster();  // A block's shared memory must outlast what the other sends to it.
#endif
}

inline int knob_pair = -1, knob_patch = 16;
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
    if (maps.has_c) describe_boxes(maps.c, c, Tiling::output_rows);
  }

  const auto kernel = warpgroup_tiled_product<Tiling, Product>;
  if (!allow_shared_bytes(kernel, Tiling::shared_bytes)) return;
  const bool sums_in_cluster = product.parts.in_cluster;
  const int cluster_blocks =
      !sums_in_cluster && (knob_pair < 0 ? gains_from_pairs<Tiling>(product) : knob_pair) ? 2 : 1;
  const TileJobs jobs{{shape, cluster_blocks * Tiling::rows, Tiling::columns, knob_patch / cluster_blocks},
                      Divisor(product.parts.count),
                      cluster_blocks - 1};
  const int clusters = sums_in_cluster ? jobs.order.count() * product.parts.count
                                       : std::min(jobs.order.count() * product.parts.count,
                                                  multiprocessor_count() / cluster_blocks);
  cudaLaunchAttribute attributes[2]{};
  // Only the passes that split floats are sure to come before it in the same call.
  if (Tiling::planes == 2) attributes[0] = early_start(kernel);
  if (jobs.paired || sums_in_cluster) attributes[1].id = cudaLaunchAttributeClusterDimension;
  attributes[1].val.clusterDim = {sums_in_cluster ? unsigned(product.parts.count) : 2U, 1, 1};
  const cudaLaunchConfig_t launch{
      dim3(clusters * cluster_blocks), dim3(Tiling::threads), Tiling::shared_bytes, stream, attributes, 2};
  cudaLaunchKernelEx(&launch, kernel, maps, product, jobs);
}

}  // namespace photofinish::kernels
