// How a tile of warpgroup_tiles.cuh shares out a multiprocessor's warps, registers and shared memory.
#pragma once

#include <algorithm>

#include "kernels/matmul/tensor/tma.cuh"

namespace photofinish::kernels {

/// wgmma takes exactly 64 rows, but nearly any number of columns, while our columns must be whole boxes. So a
/// tile of another height is *turned*: it computes its transpose, as one product for each box of C's columns.
template <class Product, int Rows, int Columns, int Depth>
struct WarpgroupTiling {
  using Number = typename Product::Number;
  static constexpr int planes = Product::planes, rows = Rows, columns = Columns, depth = Depth;
  static constexpr int boxes_across = Columns / box_columns, boxes_deep = Depth / box_columns;
  static constexpr bool turned = Rows % 64 != 0;

  /// Of a warpgroup. With four warpgroups, a thread would have too few registers for one tall product.
  static constexpr int products_each = turned && boxes_across == 4 ? 2 : 1;
  static constexpr int warp_rows = 16, consumer_warps = (turned ? columns : rows) / warp_rows / products_each;
  static constexpr int sum_count = (turned ? rows : columns) / 2;
  using Sums = float[products_each][sum_count];

  /// Unless the tile is turned, a warp has boxes of its own for its sums, and holds back up to as many more.
  static constexpr int warp_boxes = consumer_warps > 8 ? 1 : 2;
  static constexpr int held_boxes = turned ? 0 : std::clamp(boxes_across - warp_boxes, 0, warp_boxes);

  /// A multiprocessor has 512 registers for each thread of a warpgroup, which a launch shares equally among
  /// the warpgroups. If that is too few for the sums and 28 other values, the producer is a whole warpgroup,
  /// which lends most of its share.
  static constexpr int groups = consumer_warps / 4, equal_registers = 512 / (groups + 1) / 8 * 8;
  static constexpr bool lends_registers = products_each * sum_count + 16 * held_boxes + 28 > equal_registers;
  static constexpr int producer_registers = 24;
  static constexpr int consumer_registers =
      equal_registers + (equal_registers - producer_registers) / groups / 8 * 8;
  static constexpr int threads = (consumer_warps + (lends_registers ? 4 : 1)) * warp_size;

  struct Stage {
    uint16_t a[planes][boxes_deep][rows][box_columns];
    uint16_t b[planes][boxes_across][depth][box_columns];
  };
  static constexpr int room = 225 * 1024, row_bytes = columns * sizeof(uint16_t);
  static constexpr int stages_beside(int rows_of_c) { return (room - rows_of_c * row_bytes) / sizeof(Stage); }

  /// A turned tile stores its sums through a tall box for each product. Filling that twice is worth a fifth
  /// or a sixth stage, and filling it any number of times a fourth.
  static constexpr int least_stages =
      std::min(std::clamp(stages_beside(round_up(rows / 2, 8)), 4, 6), stages_beside(16));
  static constexpr int fillings =
      turned ? ceil_div<int>(rows, (room - least_stages * sizeof(Stage)) / row_bytes / 8 * 8) : 0;
  static constexpr int output_rows = turned ? round_up(ceil_div(rows, fillings), 8) : warp_rows;
  using OutputBox = uint16_t[output_rows][box_columns];
  using Outputs = OutputBox[turned ? boxes_across : warp_boxes * consumer_warps];

  static constexpr int stages = (room - sizeof(Outputs)) / sizeof(Stage);
  struct Shared {
    Stage ring[stages];
    Outputs outputs;
    Barrier full[stages], empty[stages];
  };
  static constexpr int shared_bytes = sizeof(Shared) + swizzle_bytes;
};

}  // namespace photofinish::kernels
