#include "app/workloads/image/gaussian.hpp"

#include <cmath>
#include <numeric>
#include <vector>

namespace photofinish {

BlurTaps gaussian_taps(int window, double sigma) {
  if (sigma <= 0) {
    if (window == 3) return {3, {64, 128, 64}};
    if (window == 5) return {5, {16, 64, 96, 64, 16}};
    if (window == 7) return {7, {8, 28, 56, 72, 56, 28, 8}};
    if (window == 9) return {9, {4, 13, 30, 51, 60, 51, 30, 13, 4}};
    sigma = 0.15 * window + 0.35;
  }
  const int radius = window / 2;
  std::vector<double> side(radius);
  for (int i = 0; i < radius; ++i) side[i] = std::exp(-0.5 / (sigma * sigma) * (radius - i) * (radius - i));
  const double total = 1 + 2 * std::accumulate(side.begin(), side.end(), 0.0);

  // From the outside inward, each tap takes over the last one's rounding error. The centre gets the rest.
  BlurTaps taps{.window = window};
  int rest = 256;
  double carried = 0;
  for (int i = 0; i < radius; ++i) {
    const double wanted = side[i] / total * 256 + carried;
    const auto weight = static_cast<std::uint16_t>(std::lrint(wanted));
    carried = wanted - weight;
    taps.weight[i] = taps.weight[window - 1 - i] = weight;
    rest -= 2 * weight;
  }
  taps.weight[radius] = static_cast<std::uint16_t>(rest);
  return taps;
}

}  // namespace photofinish
