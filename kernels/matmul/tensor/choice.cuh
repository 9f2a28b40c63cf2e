// Chooses the tensor-core kernel for a card and a shape.
#pragma once

#include <optional>

#include "kernels/matmul/tensor/cluster_choice.cuh"
#include "kernels/matmul/tensor/tf32_sums.cuh"
#include "kernels/matmul/tensor/warp_tiles.cuh"
#include "kernels/matmul/tensor/warpgroup_tiles.cuh"

namespace photofinish::kernels {

template <class Product>
class TensorChoice {
 public:
  using Number = typename Product::Number;

  /// Weighing all tilings takes longer than a small product, so the last choice is kept.
  static TensorChoice of(MatmulShape shape, CodePath path) {
    thread_local std::optional<TensorChoice> last;
    const bool is_same = last && last->shape_.m == shape.m && last->shape_.n == shape.n &&
                         last->shape_.k == shape.k && last->on_hopper_ == path.hopper_instructions;
    if (!is_same) last = TensorChoice(shape, path);
    return *last;
  }

  [[nodiscard]] Schedule schedule() const { return best_; }

  /// Fills in the product's parts.
  void multiply(Product product, Stream stream) const {
    product.parts = best_.parts;
    launch_(product, best_.cluster, stream);
    sum_parts(product.partial_sums, product.parts, product.sink, shape_, stream);
  }

 private:
  static constexpr double copy_engine_start_ns = 250;

  using Launch = void (*)(const Product&, Cluster, Stream);

  /// The number after each tiling is its TileModel::products_per_ns.
  TensorChoice(MatmulShape shape, CodePath path) : shape_(shape), on_hopper_(path.hopper_instructions) {
    if constexpr (std::is_same_v<Number, double>) {
      by_warps<128, 128, 16, 32, 64, 4, 1>(243);
      by_warps<64, 64, 16, 32, 32, 3, 3>(236);
    } else if constexpr (std::is_same_v<Number, float>) {
      by_warps<128, 64, 32, 64, 32, 3, 2>(239);
      by_warps<64, 64, 32, 32, 32, 4, 3>(229);
    } else if (!on_hopper_) {
      if constexpr (Product::planes == 2) {
        by_warps<128, 128, 32, 64, 32, 3, 1>(550);
      } else {
        by_warps<128, 128, 64, 64, 64, 3, 2>(1900);
        by_warps<64, 64, 64, 32, 32, 3, 4>(900);
      }
    } else if constexpr (Product::planes == 2) {
      // Wider tiles read less shared memory, but two sets of sums leave no room for the widest.
      by_warpgroups<128, 128, 64>(950);
      by_warpgroups<128, 64, 64>(790);
    } else {
      by_warpgroups<128, 256, 64>(3310);
      by_warpgroups<192, 192, 64>(3300);
      by_warpgroups<128, 192, 64>(3250);
      by_warpgroups<128, 128, 64>(3200);
      by_warpgroups<64, 128, 64>(2900);
      by_warpgroups<128, 64, 64>(2850);
      by_warpgroups<64, 64, 128>(2000);
      if (shape.n % piece_numbers<Number> == 0) {
        // These heights share out what the others leave uneven. They need rows of C that the copy engine can
        // store.
        by_warpgroups<208, 128, 64>(3240);
        by_warpgroups<176, 128, 64>(3250);
        by_warpgroups<160, 128, 64>(3250);
        by_warpgroups<152, 128, 64>(3220);
        by_warpgroups<144, 128, 64>(3200);
        by_warpgroups<136, 128, 64>(3200);
        by_warpgroups<120, 128, 64>(3170);
        by_warpgroups<112, 128, 64>(3150);
        by_warpgroups<104, 128, 64>(3150);
        by_warpgroups<96, 128, 64>(3120);
        by_warpgroups<88, 128, 64>(3150);
        by_warpgroups<80, 128, 64>(3000);
        by_warpgroups<72, 128, 64>(2750);
        by_warpgroups<88, 192, 64>(3100);
        by_warpgroups<176, 64, 64>(3100);
        by_warpgroups<144, 64, 64>(3050);
        by_warpgroups<112, 64, 64>(2750);
        by_warpgroups<96, 64, 64>(2600);
        by_warpgroups<88, 64, 64>(2350);
        by_warpgroups<80, 64, 128>(2150);
        by_warpgroups<32, 64, 128>(1400);
      }
      best_.estimate_ns += copy_engine_start_ns;
      by_warps<32, 32, 64, 16, 16, 4, 4>(400);
    }
  }

  template <int... Sizes>
  void by_warps(double products_per_ns) {
    using Tiling = WarpTiling<Product, Sizes...>;
    const int blocks_per_sm = card_.blocks_that_fit(Tiling::shared_bytes, Tiling::blocks_per_sm);
    consider(
        {best_schedule(shape_, model_of<Tiling>(blocks_per_sm, products_per_ns), card_.multiprocessors)},
        [](const Product& product, Cluster, Stream stream) { launch_warp_tiles<Tiling>(product, stream); });
  }

  template <int... Sizes>
  void by_warpgroups(double products_per_ns) {
    using Tiling = WarpgroupTiling<Product, Sizes...>;
    consider(
        best_cluster(shape_, model_of<Tiling>(1, products_per_ns), Product::planes, card_.multiprocessors),
        launch_warpgroup_tiles<Tiling, Product>);
  }

  template <class Tiling>
  static TileModel model_of(int blocks_per_sm, double products_per_ns) {
    return {Tiling::rows,   Tiling::columns, Tiling::depth, blocks_per_sm, Product::planes * sizeof(Number),
            products_per_ns};
  }

  void consider(const ClusterSchedule& schedule, Launch launch) {
    if (launch_ != nullptr && schedule.estimate_ns >= best_.estimate_ns) return;
    best_ = schedule;
    launch_ = launch;
  }

  MatmulShape shape_;
  bool on_hopper_;
  CardSize card_ = card_size();
  ClusterSchedule best_{};
  Launch launch_ = nullptr;
};

}  // namespace photofinish::kernels
