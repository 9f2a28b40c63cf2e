// The ring of stages in warpgroup_tiles.cuh: the producer that fills them, and the consumers that multiply
// them.
#pragma once

#include "kernels/matmul/tensor/tile_jobs.cuh"
#include "kernels/matmul/tensor/warpgroup_tiling.cuh"
#include "kernels/matmul/tensor/wgmma.cuh"

namespace photofinish::kernels {

struct BoxMaps {
  CUtensorMap a, b, c;
  bool has_c;  ///< Only a finished matrix of 16-bit numbers with aligned rows is stored by the copy engine.
  Shares a_shares, b_shares;
};

/// A small tile's slice is multiplied in 256 clocks. A few branches would make this loop slower than that, so
/// it is compiled for each way of sharing.
template <class Tiling, bool SharesA, bool SharesB>
__device__ __forceinline__ void produce(typename Tiling::Shared& shared, const BoxMaps& maps,
                                        const TileJobs& jobs, Parts parts, int depth) {
  RingPlace<Tiling::stages> place;
  const Cluster cluster = jobs.cluster;
  const int stage_bytes =
      Tiling::planes * sizeof(uint16_t) *
      (maps.a_shares.delivered * Tiling::depth + maps.b_shares.delivered * Tiling::columns);
  const int a_top = SharesA ? maps.a_shares.top(cluster.column()) : 0;
  const int b_top = SharesB ? maps.b_shares.top(cluster.row()) : 0;
  bool has_met = false;
  jobs.for_each<Tiling>(parts, depth, [&](const TileJob& job) {
    // This late, so that the first tile is found while other warps start the barriers. Nothing else in the
    // block goes to global memory before the first boxes have come.
    if (!has_met) cluster.meet(), wait_for_last_kernel(), has_met = true;
#pragma unroll 1
    for (int slice = 0; slice < job.slices; ++slice, place.advance()) {
      shared.empty[place.stage].wait(place.parity ^ 1);  // On the first lap this passes at once.
      if (!is_elected()) continue;
      auto& stage = shared.ring[place.stage];
      Barrier& full = shared.full[place.stage];
      full.arrive_and_expect(stage_bytes);
      const int k = job.part * parts.depth + slice * Tiling::depth;
      const auto fetch = [&](bool shares, void* to, const CUtensorMap& map, int3 at, uint16_t blocks) {
        shares ? broadcast_box(to, map, at, full, blocks) : load_box(to, map, at, full);
      };
#pragma unroll
      for (int plane = 0; plane < Tiling::planes; ++plane) {
#pragma unroll
        for (int box = 0; box < Tiling::boxes_across; ++box)
          fetch(SharesB, stage.b[plane][box][b_top], maps.b,
                {job.corner.x + box * box_columns, k + b_top, plane}, cluster.own_column());
#pragma unroll
        for (int box = 0; box < Tiling::boxes_deep; ++box)
          fetch(SharesA, stage.a[plane][box][a_top], maps.a,
                {k + box * box_columns, job.corner.y + a_top, plane}, cluster.own_row());
      }
    }
  });
  // A block's shared memory must outlast what the others send to it.
#pragma unroll 1
  for (int i = 0; (SharesA || SharesB) && i < Tiling::stages; ++i, place.advance())
    shared.empty[place.stage].wait(place.parity ^ 1);
}

/// A warpgroup's share of the stages, in the order in which they are filled.
template <class Tiling>
class Consumer {
 public:
  using Sums = typename Tiling::Sums;

  __device__ Consumer(typename Tiling::Shared& shared, int warp, Cluster cluster)
      : shared_(shared),
        first_a_(describe_operand(shared.ring[0].a[0][0][Tiling::turned ? 0 : warp / 4 * 64],
                                  sizeof shared.ring[0].a[0][0])),
        first_b_(describe_operand(shared.ring[0].b[0][Tiling::turned ? warp / 4 * Tiling::products_each : 0],
                                  sizeof shared.ring[0].b[0][0])) {
    // A product ends for its whole warpgroup at once, so the four warps share out the blocks to tell.
    const int block = threadIdx.x % warp_size;
    const bool tells = (cluster.own_row() | cluster.own_column()) >> block & 1 && block % 4 == warp % 4;
    // The shuffle changes nothing, but keeps the compiler from working this out again for each slice.
    first_empty_ = __shfl_sync(whole_warp, tells ? shared.empty[0].twin(block) : 0, block);
  }

  /// All of K stays in the tensor core, and one slice is always under way. If there are several, `meanwhile`
  /// is called halfway.
  template <class Work>
  __device__ __forceinline__ void accumulate(Sums& sums, int slices, const Work& meanwhile) {
    pin_in_place(sums);
    int running = start_slice(sums, true);
#pragma unroll 1
    for (int slice = 1; slice < slices; ++slice) {
      const int next = start_slice(sums, true);
      wait_for_products<1>();
      release(running);
      running = next;
      if (slice == slices / 2) meanwhile();
    }
    wait_for_products<0>();
    release(running);
    pin_in_place(sums);
  }

  /// A tensor core cuts its sums off where an addition would round them, and that bias builds up. So it sums
  /// one slice only. While this warpgroup adds that to its total, the other has the tensor cores.
  __device__ __forceinline__ void accumulate_planes(Sums& sums, int slices) {
    Sums slice_sums = {};
    for (int slice = 0; slice < slices; ++slice) {
      pin_in_place(slice_sums);
      const int running = start_slice(slice_sums, false);
      wait_for_products<0>();
      release(running);
      pin_in_place(slice_sums);
#pragma unroll
      for (int i = 0; i < Tiling::sum_count; ++i) sums[0][i] += slice_sums[0][i];
    }
  }

 private:
  /// Returns the stage that the products read.
  __device__ __forceinline__ int start_slice(Sums& sums, bool add) {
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
#pragma unroll
        for (int box = 0; box < Tiling::products_each; ++box)
          start_product<typename Tiling::Number, Tiling::turned>(
              sums[box], first_a_ + ring + a / 16, first_b_ + ring + (b + box * sizeof stage.b[0][0]) / 16,
              add);
      }
    });
    close_products();
    return index;
  }

  /// Each block that writes to this stage is told: those in the same row or column of the cluster.
  __device__ __forceinline__ void release(int stage) {
    if (first_empty_ != 0) Barrier::arrive_at(first_empty_ + stage * sizeof(Barrier));
  }

  typename Tiling::Shared& shared_;
  uint32_t first_a_, first_b_;
  uint32_t first_empty_;  ///< In the block that this lane tells, if any.
  RingPlace<Tiling::stages> place_;
};

}  // namespace photofinish::kernels
