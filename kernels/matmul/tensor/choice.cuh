// Chooses the tensor-core kernel for a card and a shape.
#pragma once

#include "kernels/matmul/tensor/tf32_sums.cuh"
#include "kernels/matmul/tensor/warp_tiles.cuh"
#include "kernels/matmul/tensor/warpgroup_tiles.cuh"

namespace photofinish::kernels {

template <class Product>
class TensorChoice {
 public:
  using Number = typename Product::Number;

  /// The number after each tiling is its TileModel::products_per_ns.
  TensorChoice(MatmulShape shape, CodePath path) : shape_(shape) {
    if constexpr (std::is_same_v<Number, double>) {
      by_warps<128, 128, 16, 32, 64, 4, 1>(243);
      by_warps<64, 64, 16, 32, 32, 3, 3>(236);
    } else if constexpr (std::is_same_v<Number, float>) {
      by_warps<128, 64, 32, 64, 32, 3, 2>(239);
      by_warps<64, 64, 32, 32, 32, 4, 3>(229);
    } else if (!path.hopper_instructions) {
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
        // These heights share out what the others leave uneven. Only the copy engine can store them.
        by_warpgroups<160, 128, 64>(3250);
        by_warpgroups<144, 128, 64>(3200);
        by_warpgroups<112, 128, 64>(3150);
        by_warpgroups<96, 128, 64>(3100);
        by_warpgroups<80, 128, 64>(2950);
        by_warpgroups<112, 64, 64>(2750);
        by_warpgroups<96, 64, 64>(2600);
        by_warpgroups<80, 64, 128>(2150);
        by_warpgroups<32, 64, 128>(1400);
      }
      best_.estimate_ns += copy_engine_start_ns;
      by_warps<32, 32, 64, 16, 16, 4, 4>(400);
    }
  }

  [[nodiscard]] Schedule schedule() const { return best_; }

  /// Fills in the product's parts.
  void multiply(Product product, Stream stream) const {
    product.parts = best_.parts;
    launch_(product, stream);
    sum_parts(product.partial_sums, product.parts, product.sink, shape_, stream);
  }

 private:
  static constexpr double copy_engine_start_ns = 250;
  /// The numbers that a multiprocessor fetches in a nanosecond, from rows that straddle cache lines.
  static constexpr double straddling_numbers_per_ns = 27;

  using Launch = void (*)(const Product&, Stream);

  template <int... Sizes>
  void by_warps(double products_per_ns) {
    using Tiling = WarpTiling<Product, Sizes...>;
    consider<Tiling>(card_.blocks_that_fit(Tiling::shared_bytes, Tiling::blocks_per_sm), products_per_ns,
                     launch_warp_tiles<Tiling, Product>);
  }

  template <int... Sizes>
  void by_warpgroups(double products_per_ns) {
    using Tiling = WarpgroupTiling<Product, Sizes...>;
    if (straddles_lines<Tiling>(shape_)) {
      const Cluster cluster = cluster_for<Tiling>(shape_, {1, shape_.k}, card_.multiprocessors);
      const int fetched = (Tiling::rows >> cluster.across) + (Tiling::columns >> cluster.down);
      products_per_ns =
          std::min(products_per_ns, straddling_numbers_per_ns * Tiling::rows * Tiling::columns / fetched);
    }
    consider<Tiling>(1, products_per_ns, launch_warpgroup_tiles<Tiling, Product>, !Tiling::turned);
  }

  template <class Tiling>
  void consider(int blocks_per_sm, double products_per_ns, Launch launch, bool splits = true) {
    const TileModel model{
        Tiling::rows,    Tiling::columns, Tiling::depth, blocks_per_sm, Product::planes * sizeof(Number),
        products_per_ns, splits};
    const Schedule schedule = best_schedule(shape_, model, card_.multiprocessors);
    if (launch_ != nullptr && schedule.estimate_ns >= best_.estimate_ns) return;
    best_ = schedule;
    launch_ = launch;
  }

  MatmulShape shape_;
  CardSize card_ = card_size();
  Schedule best_{};
  Launch launch_ = nullptr;
};

}  // namespace photofinish::kernels
