// Symptom: A block size of 10 divides a 1000×1000 matrix evenly, and yet 16 and 32 are faster.
//
// Why: Threads run in warps of 32. A block of 100 takes four warps and leaves 28 lanes idle, and its small
// tile reuses each value only 10 times. Choose a multiple of 32 threads, and test the bounds. It matters even
// more which way the threads lie: memory moves in sectors of 32 bytes, which neighbours along a row share and
// neighbours down a column do not.
#include <fmt/format.h>

#include "app/machine/gpu/launches.hpp"
#include "app/pitfalls/gpu/bench.hpp"

namespace photofinish::pitfalls {
namespace {

Measurement add_layout(const Bench& bench, const Product& p, const char* name, kernels::Neighbours neighbours,
                       Findings& findings) {
  const gpu::PinnedBuffer<int> sectors(1);
  kernels::count_sectors(p.a.data(), p.b.data(), p.shape.n, neighbours, sectors.data(), bench.stream);
  const Estimate time = bench.kernel_ns([&] {
    kernels::plain_product(p.a.data(), p.b.data(), p.c.data(), p.shape.n, neighbours, bench.stream);
  });
  findings.details.push_back(measured(fmt::format("{}: naive product", name), time));
  findings.details.push_back(
      {fmt::format("{}: sectors a warp reads for one step", name), 1.0 * *sectors.data()});
  return measured(name, time);
}

}  // namespace

Findings block_size(OpenMachine& machine) {
  const Bench bench(machine);
  const Product p(1000);
  const auto tiled_product = [&](Block block) {
    kernels::matmul_tiled(p.a.data(), p.b.data(), p.c.data(), p.shape, block, bench.stream);
  };
  Findings findings;
  const auto add_block = [&](int side, const std::function<void()>& launch) {
    const Estimate time = bench.kernel_ns(launch);
    const Launch seen = gpu::launches_of(bench.stream, launch).at(0);
    const std::string name = fmt::format("block {0}×{0}", side);
    findings.details.push_back(measured(name + ": time", time));
    findings.details.push_back({name + ": lanes used", 100 * (1 - seen.idle_lanes), "%"});
    findings.details.push_back({name + ": occupancy", 100 * seen.occupancy, "%"});
    return measured(name, time);
  };
  findings.wrong = add_block(10, [&] {
    // [wrong]
    tiled_product({10, 10});
    // [end]
  });
  findings.right = add_block(16, [&] {
    // [right]
    tiled_product({16, 16});
    // [end]
  });
  add_block(32, [&] { tiled_product({32, 32}); });
  findings.gaps = {
      {add_layout(bench, p, "threads down a column", kernels::Neighbours::down_a_column, findings),
       add_layout(bench, p, "threads along a row", kernels::Neighbours::along_a_row, findings), 2}};
  return findings;
}

}  // namespace photofinish::pitfalls
