#include "tests/helpers/cases.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "app/support/random.hpp"

namespace photofinish::test {
namespace {

std::vector<Size> awkward_sizes(std::size_t dimensions) {
  if (dimensions == 3) {
    return {{1, 1, 1},       {1, 1, 5000},   {1, 700, 1},  {700, 1, 1},    {2, 3, 4},
            {12, 32, 16},    {13, 33, 17},   {64, 64, 64}, {128, 128, 16}, {129, 132, 33},
            {127, 255, 385}, {5, 1500, 800}, {70000, 2, 3}};
  }
  return {{1, 1},     {1, 40},   {40, 1},   {2, 2},     {3, 5},    {7, 3},   {16, 16},
          {15, 17},   {248, 9},  {249, 33}, {256, 64},  {257, 31}, {85, 70}, {512, 300},
          {749, 290}, {2049, 5}, {4100, 3}, {2, 70000}, {16, 600}};
}

}  // namespace

const Workload& workload_named(const std::string& name) {
  return *std::ranges::find(workloads(), name, &Workload::name);
}

std::vector<std::string> workload_names() {
  std::vector<std::string> names;
  for (const Workload& workload : workloads()) names.push_back(workload.name);
  return names;
}

std::vector<Request> test_requests(const Workload& workload, int random_count) {
  std::uint64_t drawn = 0;
  const auto unit = [&] { return random_unit(2030, drawn++); };
  const auto takes = [&](const char* option) { return std::ranges::count(workload.options, option) > 0; };

  std::vector<Size> sizes = awkward_sizes(workload.dimensions);
  for (int i = 0; i < random_count; ++i) {
    Size& size = sizes.emplace_back(workload.dimensions);
    // Small sizes are as likely as large ones; a third of the rows are aligned.
    for (int& value : size)
      value = static_cast<int>(std::pow(workload.dimensions == 3 ? 400 : 900, std::sqrt(unit())));
    if (i % 3 == 0) size[workload.dimensions - 2] = (size[workload.dimensions - 2] / 16 + 1) * 16;
  }

  constexpr std::array sigmas{0.0, 0.0, 1e-200, 0.2, 0.5, 1.3, 4.0, 1e9};
  const int windows = (workload.largest_window - workload.smallest_window) / 2 + 1;
  std::vector<Request> requests;
  for (const Size& size : sizes) {
    for (const int channels : {1, 3}) {
      if (channels == 3 && !takes("--channels")) continue;
      Request& request = requests.emplace_back(Request{.size = size, .seed = drawn++});
      if (takes("--channels")) request.channels = channels;
      // Every window comes round, and so do small ones in between.
      const int turn = static_cast<int>(requests.size());
      if (takes("--window"))
        request.window =
            workload.smallest_window + 2 * (turn % 3 == 0 ? turn / 3 % 2 : (turn - turn / 3) % windows);
      if (takes("--sigma"))
        request.sigma = sigmas.at(static_cast<std::size_t>(unit() * sigmas.size())) * (0.5 + unit());
    }
  }
  return requests;
}

std::string describe(const Request& request) {
  return fmt::format("size {}, channels {}, window {}, sigma {}, seed {}",
                     fmt::join(request.size.value_or(Size{}), "x"), request.channels.value_or(0),
                     request.window.value_or(0), request.sigma.value_or(0), request.seed);
}

}  // namespace photofinish::test
