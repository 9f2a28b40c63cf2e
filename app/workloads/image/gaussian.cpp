#include "app/workloads/image/gaussian.hpp"

#include <cmath>
#include <numeric>
#include <vector>

namespace photofinish {
namespace {

/// Those before the middle one.
std::vector<double> side_weights(int window, double sigma) {
  if (sigma <= 0) {
    if (window == 3) return {1.0 / 4};
    if (window == 5) return {1.0 / 16, 4.0 / 16};
    if (window == 7) return {2.0 / 64, 7.0 / 64, 14.0 / 64};
    if (window == 9) return {4.0 / 256, 13.0 / 256, 30.0 / 256, 51.0 / 256};
    sigma = 0.15 * window + 0.35;
  }
  const int radius = window / 2;
  std::vector<double> side(radius);
  for (int i = 0; i < radius; ++i) side[i] = std::exp(-0.5 / (sigma * sigma) * (radius - i) * (radius - i));
  const double total = 1 + 2 * std::accumulate(side.begin(), side.end(), 0.0);
  for (double& weight : side) weight /= total;
  return side;
}

/// From the outside inward, each tap takes over the last one's rounding error. The centre gets the rest.
template <class T>
void share_out(const std::vector<double>& side, double whole, T* taps) {
  double rest = whole;
  double carried = 0;
  for (std::size_t i = 0; i < side.size(); ++i) {
    const double wanted = side[i] * whole + carried;
    const auto weight = static_cast<T>(is_float<T> ? wanted : std::rint(wanted));
    carried = is_float<T> ? 0 : wanted - weight;
    taps[i] = taps[2 * side.size() - i] = weight;
    rest -= 2.0 * weight;
  }
  taps[side.size()] = static_cast<T>(rest);
}

}  // namespace

BlurTaps gaussian_taps(int window, double sigma) {
  const std::vector<double> side = side_weights(window, sigma);
  BlurTaps taps{.window = window};
  share_out(side, 256, taps.weight);
  share_out(side, 65536, taps.fine);
  share_out(side, 1, taps.real);
  return taps;
}

}  // namespace photofinish
