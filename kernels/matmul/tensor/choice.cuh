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
  static constexpr double copy_engine_start_ns = 200;

  using Launch = void (*)(const Product&, Cluster, Stream);

  /// The number after a tiling is its TileModel::products_per_ns.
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
      by_warpgroups_in_planes<128, 128, 64>(950);
      by_warpgroups_in_planes<128, 64, 64>(790);
    } else {
      // Every height that wgmma takes, so that some tile shares out any shape evenly among the
      // multiprocessors.
      by_warpgroups<208, 200, 256, 64>();
      by_warpgroups<184, 88, 256, 64>();  // 192 rows are not turned, and would need too many registers.
      by_warpgroups<200, 64, 192, 64>();
      by_warpgroups<248, 64, 128, 64>();
      by_warpgroups<160, 88, 64, 64>();
      by_warpgroups<80, 64, 64, 128>();
      by_warpgroups<32, 32, 64, 128>();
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

  template <int Rows, int FewestRows, int Columns, int Depth>
  void by_warpgroups() {
    using Tiling = WarpgroupTiling<Product, Rows, Columns, Depth>;
    // A turned tile needs rows of C that the copy engine can store.
    if (!Tiling::turned || shape_.n % piece_numbers<Number> == 0)
      consider(best_cluster(shape_, {Rows, Columns, Depth, Tiling::stages, Tiling::fillings},
                            card_.multiprocessors),
               launch_warpgroup_tiles<Tiling, Product>);
    if constexpr (Rows > FewestRows) by_warpgroups<Rows - 8, FewestRows, Columns, Depth>();
  }

  template <int... Sizes>
  void by_warpgroups_in_planes(double products_per_ns) {
    using Tiling = WarpgroupTiling<Product, Sizes...>;
    consider(alone_or_in_pairs(shape_, model_of<Tiling>(1, products_per_ns), card_.multiprocessors),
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
