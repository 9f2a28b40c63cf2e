#include "tests/helpers/cases.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "app/support/random.hpp"
#include "app/workloads/image/taps.hpp"

namespace photofinish::test {
namespace {

std::vector<Size> awkward_sizes(std::size_t dimensions) {
  if (dimensions == 3) {
    return {{1, 1, 1},       {1, 1, 5000},   {1, 700, 1},   {700, 1, 1},     {2, 3, 4},
            {12, 32, 16},    {13, 33, 17},   {64, 64, 64},  {128, 128, 16},  {129, 132, 33},
            {127, 255, 385}, {5, 1500, 800}, {70000, 2, 3}, {250, 264, 136}, {130, 72, 3000}};
  }
  return {{1, 1},     {1, 40},   {40, 1},   {2, 2},     {3, 5},    {7, 3},   {16, 16},
          {15, 17},   {248, 9},  {249, 33}, {256, 64},  {257, 31}, {85, 70}, {512, 300},
          {749, 290}, {2049, 5}, {4100, 3}, {2, 70000}, {16, 600}};
}

/// Small sizes are as likely as large ones; a third of the rows are aligned.
Size random_size(std::size_t dimensions, int index) {
  Size size;
  for (std::size_t i = 0; i < dimensions; ++i) {
    size.push_back(
        static_cast<int>(std::pow(dimensions == 3 ? 400 : 900, std::sqrt(random_unit(2030 + i, index)))));
  }
  if (index % 3 == 0) size[dimensions - 2] = (size[dimensions - 2] / 16 + 1) * 16;
  return size;
}

/// Sixteenths: many sums then fall halfway between two levels, or outside their range.
UserTaps exact_taps(int window, int seed) {
  UserTaps taps{"exact", {window}};
  for (int i = 0; i < window * window; ++i) {
    taps.weights.weight[i / window][i % window] = static_cast<float>(random_bits(seed, i) % 9) / 16 - 0.25F;
  }
  taps.weights.weight[0][0] += 1;
  return taps;
}

void draw_parameters(const Workload& workload, int turn, Request& request) {
  if (workload.takes("--window")) {
    // Every window comes round, and so do small ones in between.
    const int windows = (workload.largest_window - workload.smallest_window) / 2 + 1;
    request.window =
        workload.smallest_window + 2 * (turn % 3 == 0 ? turn / 3 % 2 : (turn - turn / 3) % windows);
  }
  if (workload.takes("--taps") && turn % 4 == 1) {
    request.taps = std::make_shared<const UserTaps>(exact_taps(request.window.value(), turn));
  }
  if (workload.takes("--scale")) {
    constexpr std::array scales{2.0 / 3, 0.5, 1.0, 2.0, 0.75, 0.02};
    request.scale =
        turn % 2 == 0 ? scales.at(turn / 2 % scales.size()) : 0.2 * std::pow(16, random_unit(3, turn));
  }
  if (workload.takes("--sigma")) {
    constexpr std::array sigmas{0.0, 0.0, 1e-200, 0.2, 0.5, 1.3, 4.0, 1e9};
    request.sigma = sigmas.at(random_bits(1, turn) % sigmas.size()) * (0.5 + random_unit(2, turn));
  }
}

}  // namespace

const Workload& workload_named(const std::string& name) {
  return *std::ranges::find(workloads(), name, &Workload::name);
}

std::vector<std::string> workload_names() {
  std::vector<std::string> names;
  for (const Workload& workload : workloads()) {
    if (!workload.needs_kernel) names.push_back(workload.name);
  }
  return names;
}

std::vector<Request> test_requests(const Workload& workload, int random_count) {
  std::vector<Size> sizes = awkward_sizes(workload.dimensions);
  for (int i = 0; i < random_count; ++i) sizes.push_back(random_size(workload.dimensions, i));
  std::vector<Request> requests;
  for (const Size& size : sizes) {
    if (workload.takes("--precision")) {
      for (const char* precision : precisions)
        requests.push_back({.size = size, .precision = precision, .seed = requests.size()});
      continue;
    }
    for (const int channels : {1, 3}) {
      if (channels != workload.only_channels.value_or(channels)) continue;
      Request request{.size = size, .channels = channels, .seed = requests.size()};
      draw_parameters(workload, static_cast<int>(requests.size()) + 1, request);
      requests.push_back(request);
    }
  }
  return requests;
}

bool has_form(const std::string& variant, const Request& request, CodePath path) {
  const std::string precision = request.precision.value_or("fp32");
  const bool tensor_cores = path.architecture >= 800;
  if (variant == "gpu-tensor") return precision == "fp32" && tensor_cores;
  if (variant == "gpu-tuned" && precision == "bf16") return tensor_cores;
  return !(variant.ends_with("-tuned") && precision == "fp64");
}

std::string describe(const Request& request) {
  return fmt::format("size {} {}, channels {}, window {}, sigma {}, scale {}, seed {}",
                     fmt::join(request.size.value_or(Size{}), "x"), request.precision.value_or(""),
                     request.channels.value_or(0), request.window.value_or(0), request.sigma.value_or(0),
                     request.scale.value_or(0), request.seed);
}

}  // namespace photofinish::test
