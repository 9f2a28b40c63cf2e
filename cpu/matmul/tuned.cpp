// Packed blocks around a micro-kernel that keeps a tile of C in registers (after Goto and van de Geijn).
//
// A block of B is packed to stay in the L2 cache, and a strip of A to stay in L1. The micro-kernel then reads
// both in order, and does twelve multiply-adds for each vector that it loads.
#include <algorithm>
#include <array>

#include "cpu/matmul/blocking.hpp"
#include "cpu/matmul/matmul.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/matmul/tuned.cpp"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace photofinish::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::FixedTag<float, HWY_MIN(HWY_LANES(float), 16)>;
using Vector = hn::Vec<Floats>;

constexpr Floats floats;
constexpr int lanes = static_cast<int>(hn::MaxLanes(floats));
// Two vectors wide, a tile fills 24 of 32 registers, or 12 of 16.
constexpr int tile_rows = lanes == 16 || HWY_ARCH_ARM_A64 ? 12 : 6;
constexpr int tile_columns = 2 * lanes;
constexpr int line_floats = 16;
static_assert(blocking::most_rows % tile_rows == 0 && blocking::column_unit % tile_columns == 0);

/// A rectangle of a row-major matrix.
template <class T>
struct Patch {
  T* first;
  int row_length;
  int rows;
  int columns;

  [[nodiscard]] T* row(int index) const { return first + row_start(index, row_length); }
};

/// Lays B out as panels one tile wide, each with its rows in sequence. Missing columns are zeros.
void pack_panels(Patch<const float> b, float* HWY_RESTRICT packed) {
  constexpr int rows_ahead = 4;
  for (int k = 0; k < b.rows; ++k) {
    const float* from = b.row(k);
    const float* ahead = b.row(std::min(k + rows_ahead, b.rows - 1));
    float* to = packed + row_start(k, tile_columns);
    int column = 0;
    for (; column + tile_columns <= b.columns;
         column += tile_columns, to += row_start(b.rows, tile_columns)) {
      for (int i = 0; i < tile_columns; i += line_floats) __builtin_prefetch(ahead + column + i);
      hn::Store(hn::LoadU(floats, from + column), floats, to);
      hn::Store(hn::LoadU(floats, from + column + lanes), floats, to + lanes);
    }
    if (column < b.columns) {
      std::fill(std::copy(from + column, from + b.columns, to), to + tile_columns, 0.0F);
    }
  }
}

/// Copies rows of A to a fixed distance apart, which the micro-kernel's addresses then have as a constant.
void pack_strip(Patch<const float> a, float* HWY_RESTRICT packed) {
  for (int i = 0; i < tile_rows; ++i) {
    std::copy_n(a.row(std::min(i, a.rows - 1)), a.columns, packed + row_start(i, blocking::depth));
  }
}

/// One whole tile: `c` becomes strip · panel, or grows by it. Meanwhile it fetches the row `upcoming`.
HWY_NOINLINE void multiply_tile(const float* HWY_RESTRICT strip, const float* HWY_RESTRICT panel, int depth,
                                float* HWY_RESTRICT c, int c_row_length, bool add, const float* upcoming) {
  Vector left[tile_rows];   // NOLINT(*-avoid-c-arrays): std::array would drop the vector type's attributes
  Vector right[tile_rows];  // NOLINT(*-avoid-c-arrays)
#pragma GCC unroll 12
  for (int i = 0; i < tile_rows; ++i) {
    left[i] = right[i] = hn::Zero(floats);
    __builtin_prefetch(c + row_start(i, c_row_length), 1, 2);
    __builtin_prefetch(c + row_start(i, c_row_length) + tile_columns - 1, 1, 2);
  }
  for (int first = 0; first < depth; first += line_floats) {
    __builtin_prefetch(upcoming + first, 0, 2);
    const int last = std::min(first + line_floats, depth);
#pragma GCC unroll 1
    for (int k = first; k < last; ++k, panel += tile_columns) {
      const Vector b_left = hn::Load(floats, panel);
      const Vector b_right = hn::Load(floats, panel + lanes);
#pragma GCC unroll 12
      for (int i = 0; i < tile_rows; ++i) {
        const Vector a = hn::Set(floats, strip[row_start(i, blocking::depth) + k]);
        left[i] = hn::MulAdd(a, b_left, left[i]);
        right[i] = hn::MulAdd(a, b_right, right[i]);
      }
    }
  }
#pragma GCC unroll 12
  for (int i = 0; i < tile_rows; ++i) {
    float* to = c + row_start(i, c_row_length);
    hn::StoreU(add ? hn::Add(left[i], hn::LoadU(floats, to)) : left[i], floats, to);
    hn::StoreU(add ? hn::Add(right[i], hn::LoadU(floats, to + lanes)) : right[i], floats, to + lanes);
  }
}

/// A strip against every panel. `next` is the part of A that the next strip will need.
void multiply_strip(const float* strip, const float* panels, Patch<float> c, bool add,
                    Patch<const float> next) {
  const int depth = next.columns;
  for (int column = 0; column < c.columns; column += tile_columns) {
    const float* panel = panels + row_start(column, depth);
    const float* upcoming = next.row(std::min(column / tile_columns, next.rows - 1));
    const int columns = std::min(tile_columns, c.columns - column);
    if (c.rows == tile_rows && columns == tile_columns) {
      multiply_tile(strip, panel, depth, c.first + column, c.row_length, add, upcoming);
      continue;
    }
    std::array<float, row_start(tile_rows, tile_columns)> tile;
    multiply_tile(strip, panel, depth, tile.data(), tile_columns, false, upcoming);
    for (int i = 0; i < c.rows; ++i) {
      float* to = c.row(i) + column;
      for (int j = 0; j < columns; ++j) to[j] = tile[row_start(i, tile_columns) + j] + (add ? to[j] : 0);
    }
  }
}

void multiply_part(const float* a, const float* b, float* c, MatmulShape shape, Range rows, Range columns,
                   float* scratch) {
  float* strip = scratch;
  float* panels = scratch + blocking::strip_floats;
  const int column_blocks = ceil_div(columns.size(), blocking::packed_columns());
  const int slices = ceil_div(shape.k, blocking::depth);
  for (int slice = 0; slice < slices; ++slice) {
    const Range ks = piece(shape.k, slice, slices, line_floats);
    const auto a_strip = [&](int row) {
      return Patch<const float>{a + row_start(row, shape.k) + ks.begin, shape.k,
                                std::min(tile_rows, rows.end - row), ks.size()};
    };
    for (int block = 0; block < column_blocks; ++block) {
      const Range js = piece(columns.size(), block, column_blocks, blocking::column_unit);
      const int column = columns.begin + js.begin;
      pack_panels({b + row_start(ks.begin, shape.n) + column, shape.n, ks.size(), js.size()}, panels);
      for (int row = rows.begin; row < rows.end; row += tile_rows) {
        pack_strip(a_strip(row), strip);
        multiply_strip(strip, panels,
                       {c + row_start(row, shape.n) + column, shape.n, a_strip(row).rows, js.size()},
                       slice > 0, a_strip(row + tile_rows < rows.end ? row + tile_rows : rows.begin));
      }
    }
  }
}

}  // namespace
}  // namespace photofinish::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace photofinish::cpu {

HWY_EXPORT(multiply_part);

std::size_t matmul_tuned_scratch() { return blocking::floats_per_thread() * omp_get_max_threads(); }

void matmul_tuned(std::span<const float> a, std::span<const float> b, std::span<float> c, MatmulShape shape,
                  std::span<float> scratch) {
  const blocking::PartGrid grid = blocking::part_grid(shape);
  for_each_part(grid.down * grid.across, [&](int part) {
    const Range rows = piece(shape.m, part / grid.across, grid.down, blocking::most_rows);
    const Range columns = piece(shape.n, part % grid.across, grid.across, blocking::column_unit);
    if (rows.size() == 0 || columns.size() == 0) return;
    HWY_DYNAMIC_DISPATCH(multiply_part)
    (a.data(), b.data(), c.data(), shape, rows, columns,
     &scratch[blocking::floats_per_thread() * omp_get_thread_num()]);
  });
}

}  // namespace photofinish::cpu
#endif
