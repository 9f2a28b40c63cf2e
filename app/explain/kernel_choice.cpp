#include "app/explain/kernel_choice.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace photofinish::explain {
namespace {

constexpr std::size_t most_counted = 8;
constexpr double least_counted_share = 0.02;
constexpr double worst_slowdown = 500;  // Of a kernel that does nothing but load, when it is patched.

double sum_of(const std::vector<double>& times_ns) { return std::reduce(times_ns.begin(), times_ns.end()); }

/// Half the time is spent in launches that are no longer than this one. Of several such, the earliest is the
/// surest to come again.
std::size_t typical_launch(const std::vector<double>& times_ns) {
  std::vector<double> sorted = times_ns;
  std::ranges::sort(sorted);
  double left_ns = sum_of(sorted) / 2;
  const double typical_ns =
      *std::ranges::find_if(sorted, [&](double each) { return (left_ns -= each) <= 0; });
  return std::ranges::find_if(times_ns,
                              [&](double each) { return std::abs(each - typical_ns) <= 0.03 * typical_ns; }) -
         times_ns.begin();
}

/// It shares no factor with the grid's sides, so that the sample has blocks from every row and column.
std::uint64_t stride_for(const ChosenKernel& kernel, double budget_ns, int multiprocessors) {
  const double wanted = std::ceil(kernel.time_ns * worst_slowdown / budget_ns);
  auto stride =
      static_cast<std::uint64_t>(std::max(1.0, std::min(wanted, kernel.shape.blocks() / multiprocessors)));
  while (std::gcd(stride, std::uint64_t{kernel.shape.grid[0]} * kernel.shape.grid[1]) != 1) ++stride;
  return stride;
}

}  // namespace

double ChosenKernel::sampled_share() const {
  const auto blocks = static_cast<std::uint64_t>(shape.blocks());
  const std::uint64_t sampled = (blocks + (block_stride - 1) / 2) / block_stride;
  return static_cast<double>(sampled) / shape.blocks();
}

std::vector<ChosenKernel> choose_kernels(const LaunchTimes& times, const LaunchTimes& direct,
                                         double budget_ns, int multiprocessors) {
  std::vector<ChosenKernel> kernels;
  double all_ns = 0;
  for (const auto& [symbol, shapes] : times) {
    ChosenKernel& kernel = kernels.emplace_back(ChosenKernel{symbol});
    for (const auto& [shape, times_ns] : shapes) {
      kernel.launches += times_ns.size();
      kernel.total_ns += sum_of(times_ns);
    }
    const auto& [shape, times_ns] =
        *std::ranges::max_element(shapes, {}, [](const auto& each) { return sum_of(each.second); });
    kernel.shape = shape;
    kernel.time_ns = times_ns[typical_launch(times_ns)];
    if (direct.contains(symbol) && direct.at(symbol).contains(shape))
      kernel.launch = typical_launch(direct.at(symbol).at(shape));
    kernel.block_stride = stride_for(kernel, budget_ns, multiprocessors);
    all_ns += kernel.total_ns;
  }
  std::ranges::stable_sort(kernels, std::greater(), &ChosenKernel::total_ns);
  for (std::size_t i = 0; i < std::min(kernels.size(), most_counted); ++i)
    kernels[i].is_counted =
        kernels[i].launch && (i == 0 || kernels[i].total_ns >= least_counted_share * all_ns);
  return kernels;
}

}  // namespace photofinish::explain
