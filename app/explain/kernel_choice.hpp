// Which kernels are worth counting, and which launch of each.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace photofinish::explain {

struct LaunchShape {
  std::array<std::uint32_t, 3> grid{};
  std::array<std::uint32_t, 3> block{};

  [[nodiscard]] double blocks() const { return 1.0 * grid[0] * grid[1] * grid[2]; }
  [[nodiscard]] int threads() const { return static_cast<int>(block[0] * block[1] * block[2]); }
  auto operator<=>(const LaunchShape&) const = default;
};

/// The times of each kernel's launches in their order, by its symbol and then by their shape.
using LaunchTimes = std::map<std::string, std::map<LaunchShape, std::vector<double>>>;

struct ChosenKernel {
  std::string symbol;
  std::uint64_t launches = 0;  ///< These two are of all its shapes.
  double total_ns = 0;
  LaunchShape shape;                  ///< That took the most time.
  std::optional<std::size_t> launch;  ///< A typical one of its direct launches in that shape.
  double time_ns = 0;
  bool is_counted = false;
  std::uint64_t block_stride = 1;

  /// Of the blocks, those that run when it is counted.
  [[nodiscard]] double sampled_share() const;
};

/// The longest total first. Only the `direct` launches, which are in no graph, can be counted. A kernel that
/// would take over `budget_ns` when patched gets a block stride.
std::vector<ChosenKernel> choose_kernels(const LaunchTimes& times, const LaunchTimes& direct,
                                         double budget_ns, int multiprocessors);

}  // namespace photofinish::explain
