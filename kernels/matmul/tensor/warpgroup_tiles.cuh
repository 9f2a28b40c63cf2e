// Hopper's pipeline: one thread has the copy engine keep a ring of stages full, and warpgroups multiply.
//
// Operands never pass through registers, and no barrier stops the whole block. Blocks stay and take one tile
// after another, so the next tile's slices arrive while the last one's sums are stored. Neighbouring blocks
// may form a cluster, and then each fetch a part of what they share.
#pragma once

#include "kernels/matmul/tensor/box_stores.cuh"
#include "kernels/matmul/tensor/stage_ring.cuh"

namespace photofinish::kernels {

template <class Tiling, class Product>
__device__ __forceinline__ void consume(typename Tiling::Shared& shared, const BoxMaps& maps,
                                        const Product& product, const TileJobs& jobs, int warp) {
  Consumer<Tiling> consumer(shared, warp, jobs.cluster);
  [[maybe_unused]] WarpStores<Tiling> stores(&shared.outputs[Tiling::turned ? 0 : Tiling::warp_boxes * warp],
                                             maps.c);
  jobs.for_each<Tiling>(product.parts, product.a.columns, [&](const TileJob& job) {
    typename Tiling::Sums sums = {};
    [[maybe_unused]] const int2 corner{job.corner.x, job.corner.y + warp * Tiling::warp_rows};
    if constexpr (Tiling::planes == 2) {
      consumer.accumulate_planes(sums, job.slices);
      store_sums(sums[0], product, job.part, corner);
    } else if constexpr (Tiling::turned) {
      consumer.accumulate(sums, job.slices, [] {});
      if (maps.has_c)
        return store_turned<typename Tiling::Number>(sums, shared.outputs, maps.c, job.corner, warp);
      const int left = warp / 4 * Tiling::products_each * box_columns + warp % 4 * Tiling::warp_rows;
      store_turned_part(sums, product, job.part, {job.corner.x + left, job.corner.y});
    } else {
      consumer.accumulate(sums, job.slices, [&] { stores.finish(); });
      maps.has_c ? stores.start(sums[0], corner) : store_sums(sums[0], product, job.part, corner);
    }
  });
  stores.finish();
  wait_for_stored_boxes<0>();
}

template <class Tiling, class Product>
__global__ void __launch_bounds__(Tiling::threads, 1)
    warpgroup_tiled_product([[maybe_unused]] const GRID_CONSTANT BoxMaps maps,
                            [[maybe_unused]] const GRID_CONSTANT Product product,
                            [[maybe_unused]] const GRID_CONSTANT TileJobs jobs) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  extern __shared__ __align__(swizzle_bytes) unsigned char swizzled_memory[];
  // The shuffles tell the compiler that a warp agrees on these, and keep it from working them out in each
  // loop.
  const int warp = __shfl_sync(whole_warp, threadIdx.x / warp_size, 0);
  const uint32_t start = round_up<uint32_t>(shared_address(swizzled_memory), swizzle_bytes);
  auto& shared =
      *static_cast<typename Tiling::Shared*>(__cvta_shared_to_generic(__shfl_sync(whole_warp, start, 0)));
  if (warp == 1 && is_elected()) prefetch_description(maps.b), prefetch_description(maps.a);
  if (warp == 2 && maps.has_c && is_elected()) prefetch_description(maps.c);
  // Several lanes of one warp would take turns, each with a fence of its own.
  if (warp == 0 && is_elected()) start_all(shared.full, 1);
  if (warp == 3 && is_elected())
    start_all(shared.empty, Tiling::consumer_warps / 4 * (jobs.cluster.down + jobs.cluster.across - 1));
  __syncwarp();
  let_next_kernel_start();

  if (warp < Tiling::consumer_warps) {
    if constexpr (Tiling::lends_registers) take_registers<Tiling::consumer_registers>();
    jobs.cluster.meet();
    return consume<Tiling>(shared, maps, product, jobs, warp);
  }

  if constexpr (Tiling::lends_registers) {
    give_up_registers<Tiling::producer_registers>();
    if (warp > Tiling::consumer_warps) return;
  }
  if (jobs.cluster.size() == 1) {
    produce<Tiling, false, false>(shared, maps, jobs, product.parts, product.a.columns);
  } else if (jobs.cluster.across == 1) {
    produce<Tiling, false, true>(shared, maps, jobs, product.parts, product.a.columns);
  } else if (jobs.cluster.down == 1) {
    produce<Tiling, true, false>(shared, maps, jobs, product.parts, product.a.columns);
  } else {
    produce<Tiling, true, true>(shared, maps, jobs, product.parts, product.a.columns);
  }
#endif
}

template <class Tiling, class Product>
void launch_warpgroup_tiles(const Product& product, Cluster cluster, Stream stream) {
  const MatmulShape shape = product.shape();
  BoxMaps maps{.a_shares = a_shares(shape, Tiling::rows, cluster), .b_shares = {Tiling::depth, cluster.down}};
  describe_boxes(maps.a, product.a, maps.a_shares.rows);
  describe_boxes(maps.b, product.b, maps.b_shares.rows);
  if constexpr (Tiling::planes == 1) {
    const Operand<typename Tiling::Number> c{product.sink.c, shape.m, shape.n, shape.n};
    maps.has_c = product.parts.count == 1 && shape.n % 8 == 0;
    if (maps.has_c) describe_boxes(maps.c, c, Tiling::output_rows);
  }

  const auto kernel = warpgroup_tiled_product<Tiling, Product>;
  if (!allow_shared_bytes(kernel, Tiling::shared_bytes)) return;
  const TileJobs jobs = jobs_for<Tiling>(shape, cluster, multiprocessor_count());
  const dim3 grid(cluster.down, cluster.across,
                  std::min(jobs.order.count() * product.parts.count, clusters_that_fit(cluster.size())));
  cudaLaunchAttribute attributes[2]{};
  // Only the passes that split floats are sure to come before it in the same call.
  if (Tiling::planes == 2) attributes[0] = early_start(kernel);
  if (cluster.size() > 1) attributes[1].id = cudaLaunchAttributeClusterDimension;
  attributes[1].val.clusterDim = {grid.x, grid.y, 1};
  const cudaLaunchConfig_t launch{grid, dim3(Tiling::threads), Tiling::shared_bytes, stream, attributes, 2};
  cudaLaunchKernelEx(&launch, kernel, maps, product, jobs);
}

}  // namespace photofinish::kernels
