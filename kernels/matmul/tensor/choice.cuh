// Chooses the tensor-core kernel for a card and a shape.
#pragma once

#include <array>

#include "kernels/matmul/tensor/warp_tiles.cuh"
#include "kernels/matmul/tensor/warpgroup_tiles.cuh"

namespace photofinish::kernels {

template <int Planes, class Sink>
class TensorChoice {
 public:
  TensorChoice(MatmulShape shape, CodePath path) {
    const int multiprocessors = multiprocessor_count();
    if (!path.hopper_instructions) {
      using Tiling = WarpTiling<Planes>;
      const TileModel model{Tiling::rows,
                            Tiling::columns,
                            Tiling::depth,
                            Tiling::threads / warp_size,
                            card_size().blocks_that_fit(Tiling::shared_bytes, Tiling::blocks_per_sm),
                            1000.0 / products,
                            1500};
      best_ = best_schedule(shape, model, multiprocessors);
      return;
    }
    // Wider tiles read less shared memory, but two sets of sums leave no room for the widest.
    if constexpr (Planes == 1) {
      consider<256>(shape, multiprocessors, 2900);
      consider<192>(shape, multiprocessors, 2700);
    }
    consider<128>(shape, multiprocessors, 2300);
    consider<64>(shape, multiprocessors, 1500);
  }

  [[nodiscard]] Parts parts() const { return best_.parts; }

  void multiply(Operand<Planes> a, Operand<Planes> b, Sink sink, float* partial_sums, Stream stream) const {
    const TensorProduct<Planes, Sink> product{a, b, sink, parts(), partial_sums};
    if (launch_ == nullptr || !launch_(product, stream)) launch_warp_tiles(product, stream);
    sum_parts(partial_sums, parts(), sink, product.shape(), stream);
  }

 private:
  static constexpr int products = Planes == 1 ? 1 : 3;

  template <int Columns>
  void consider(MatmulShape shape, int multiprocessors, double products_per_ns) {
    using Tiling = WarpgroupTiling<Planes, Columns>;
    const TileModel model{Tiling::rows,
                          Columns,
                          Tiling::depth,
                          Tiling::consumer_warps,
                          1,
                          products_per_ns / products,
                          300 + 4.0 * Columns * Planes};
    const Schedule schedule = best_schedule(shape, model, multiprocessors);
    if (launch_ != nullptr && schedule.estimate_ns >= best_.estimate_ns) return;
    best_ = schedule;
    launch_ = launch_warpgroup_tiles<Tiling, Sink>;
  }

  Schedule best_{};
  bool (*launch_)(const TensorProduct<Planes, Sink>&, Stream) = nullptr;
};

}  // namespace photofinish::kernels
