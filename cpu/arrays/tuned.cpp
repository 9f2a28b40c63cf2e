// All three wait for memory. What helps is to use all threads, wide vectors, and each cache line only once.
#include "cpu/arrays/arrays.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/arrays/tuned.cpp"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.

#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace photofinish::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// An ordinary store first reads the line that it is about to overwrite. A streaming store does not, but
/// leaves nothing in the cache.
void add_run(const float* a, const float* b, float* c, Range run, bool streaming) {
  const hn::ScalableTag<float> d;
  const auto lanes = static_cast<int>(hn::Lanes(d));
  int i = run.begin;
  for (; i + lanes <= run.end; i += lanes) {
    const auto sum = hn::Add(hn::LoadU(d, a + i), hn::LoadU(d, b + i));
    streaming ? hn::Stream(sum, d, c + i) : hn::StoreU(sum, d, c + i);
  }
  for (; i < run.end; ++i) c[i] = a[i] + b[i];
  if (streaming) hwy::FlushStream();
}

/// Four sums at a time, since each addition has to wait for the one before it in the same sum.
float sum_of_run(const float* in, Range run) {
  const hn::ScalableTag<float> d;
  const auto lanes = static_cast<int>(hn::Lanes(d));
  auto first = hn::Zero(d);
  auto second = first;
  auto third = first;
  auto fourth = first;
  int i = run.begin;
  for (; i + 4 * lanes <= run.end; i += 4 * lanes) {
    const auto vector = [&](int nth) HWY_ATTR { return hn::LoadU(d, &in[i + nth * lanes]); };
    first = hn::Add(first, vector(0));
    second = hn::Add(second, vector(1));
    third = hn::Add(third, vector(2));
    fourth = hn::Add(fourth, vector(3));
  }
  float sum = hn::GetLane(hn::SumOfLanes(d, hn::Add(hn::Add(first, second), hn::Add(third, fourth))));
  for (; i < run.end; ++i) sum += in[i];
  return sum;
}

}  // namespace
}  // namespace photofinish::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include <array>
#include <cstring>

#include "operators/shapes.hpp"

namespace photofinish::cpu {
namespace {

HWY_EXPORT(add_run);
HWY_EXPORT(sum_of_run);

constexpr int tile_side = 64;

/// Through a small copy, so that memory is read and written only in whole runs. In place, the rows of a
/// matrix whose width is a power of two would all compete for the same few places in the cache.
void transpose_tile(const float* in, float* out, int rows, int columns, int top, int left) {
  const int height = std::min(tile_side, rows - top);
  const int width = std::min(tile_side, columns - left);
  std::array<std::array<float, tile_side + 4>, tile_side> tile;
  for (int y = 0; y < height; ++y)
    std::memcpy(tile[y].data(), &in[row_start(top + y, columns) + left], width * sizeof(float));
  for (int x = 0; x < width; ++x) {
    float* run = &out[row_start(left + x, rows) + top];
    for (int y = 0; y < height; ++y) run[y] = tile[y][x];
  }
}

}  // namespace

void add_tuned(const float* a, const float* b, float* c, int n) {
  const bool outgrows_the_cache = n >= 1 << 20;
  for_each_run(n, [&](Range run) { HWY_DYNAMIC_DISPATCH(add_run)(a, b, c, run, outgrows_the_cache); });
}

void transpose_tuned(const float* in, float* out, int rows, int columns) {
  const int down = ceil_div(rows, tile_side);
  for_each_band(down * ceil_div(columns, tile_side), row_start(rows, columns), [&](Range tiles) {
    for (int tile = tiles.begin; tile < tiles.end; ++tile)
      transpose_tile(in, out, rows, columns, tile % down * tile_side, tile / down * tile_side);
  });
}

float reduce_tuned(const float* in, int n) {
  float total = 0;
  for_each_run(n, [&](Range run) {
    const float sum = HWY_DYNAMIC_DISPATCH(sum_of_run)(in, run);
#pragma omp atomic
    total += sum;
  });
  return total;
}

}  // namespace photofinish::cpu
#endif
