// Equalization. Neighbouring pixels are counted in different histograms, since one addition to a bin must
// wait for the one before. The table is looked up in registers, sixteen entries at a time.
#include <atomic>
#include <cstring>

#include "cpu/image/histogram.hpp"
#include "cpu/image/image.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/image/equalize_tuned.cpp"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace photofinish::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Bytes = hn::CappedTag<std::uint8_t, 64>;

/// Looks among the `Count` entries from `table` on, by the bits of each pixel that tell those apart.
template <int Count>
HWY_INLINE hn::Vec<Bytes> look_among(const std::uint8_t* table, hn::Vec<Bytes> pixels) {
  const Bytes bytes;
  if constexpr (Count == 16) {
    return hn::TableLookupBytes(hn::LoadDup128(bytes, table), hn::And(pixels, hn::Set(bytes, 15)));
  } else {
    return hn::IfThenElse(hn::TestBit(pixels, hn::Set(bytes, Count / 2)),
                          look_among<Count / 2>(table + Count / 2, pixels),
                          look_among<Count / 2>(table, pixels));
  }
}

void look_up(const std::uint8_t* HWY_RESTRICT in, std::uint8_t* HWY_RESTRICT out, int count,
             const LevelTable& table) {
  const Bytes bytes;
  const int lanes = static_cast<int>(hn::Lanes(bytes));
  int x = 0;
  // Narrower vectors are slower than one pixel at a time.
  for (; lanes >= 32 && x + lanes <= count; x += lanes) {
    hn::StoreU(look_among<levels>(table.data(), hn::LoadU(bytes, in + x)), bytes, out + x);
  }
  for (; x < count; ++x) out[x] = table[in[x]];
}

}  // namespace
}  // namespace photofinish::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace photofinish::cpu {

namespace {

void add_counts(Input pixels, Histogram& total) {
  constexpr std::size_t ways = 8;
  // The padding keeps a level's bins from lying 4 KiB apart, where the processor would take them for one.
  std::array<std::array<unsigned, levels + 16>, ways> counts{};
  std::size_t x = 0;
  for (; x + ways <= pixels.size(); x += ways) {
    std::uint64_t eight = 0;
    std::memcpy(&eight, &pixels[x], ways);
    UNROLLED
    for (std::size_t way = 0; way < ways; ++way) ++counts[way][(eight >> 8 * way) & 255];
  }
  for (; x < pixels.size(); ++x) ++counts[0][pixels[x]];
  for (int level = 0; level < levels; ++level) {
    unsigned count = 0;
    for (const auto& way : counts) count += way[level];
    if (count > 0) std::atomic_ref(total[level]).fetch_add(count, std::memory_order_relaxed);
  }
}

}  // namespace

HWY_EXPORT(look_up);

void equalize_tuned(Input in, Output out, ImageShape shape) {
  const int pixels = shape.width * shape.height;
  Histogram counts{};
  for_each_run(pixels, [&](Range run) { add_counts(in.subspan(run.begin, run.size()), counts); });
  alignas(16) const LevelTable table = equalize_table(counts, pixels);
  for_each_run(pixels, [&](Range run) {
    HWY_DYNAMIC_DISPATCH(look_up)(in.data() + run.begin, out.data() + run.begin, run.size(), table);
  });
}

}  // namespace photofinish::cpu
#endif
