#include "app/report/charts/scales.hpp"

#include <algorithm>
#include <cmath>

namespace photofinish {
namespace {

double logarithm(double value) { return value > 0 ? std::clamp(std::log10(value), -30.0, 30.0) : -30; }

}  // namespace

LogScale::LogScale(std::span<const double> values, double start, double end) : start_(start), end_(end) {
  if (!values.empty()) {
    low_ = logarithm(std::ranges::min(values));
    high_ = logarithm(std::ranges::max(values));
  }
  const double padding = std::max(0.04 * (high_ - low_), (0.8 - (high_ - low_)) / 2);
  low_ -= padding;
  high_ += padding;
}

double LogScale::operator()(double value) const {
  return start_ + (end_ - start_) * std::clamp((logarithm(value) - low_) / (high_ - low_), 0.0, 1.0);
}

double LogScale::lowest() const { return std::pow(10, low_); }
double LogScale::highest() const { return std::pow(10, high_); }

std::vector<double> LogScale::ticks(int most) const {
  const bool fine = 3 * (high_ - low_) < most;
  const int step = static_cast<int>(std::ceil((high_ - low_) / most));
  std::vector<double> values;
  for (int power = static_cast<int>(std::floor(low_)); power <= high_; ++power) {
    for (const int factor : {1, 2, 5}) {
      const double value = factor * std::pow(10, power);
      if ((fine || (factor == 1 && power % step == 0)) && value >= lowest() && value <= highest())
        values.push_back(value);
    }
  }
  return values;
}

std::vector<double> linear_ticks(double highest) {
  const double power = std::pow(10, std::floor(logarithm(highest / 4)));
  double step = 10 * power;
  for (const int factor : {5, 2, 1}) {
    if (highest / (factor * power) < 5) step = factor * power;
  }
  std::vector<double> values;
  for (int i = 0; i < 5 && i * step <= highest; ++i) values.push_back(i * step);
  return values;
}

std::string tick_label(std::string text) {
  const std::size_t end = std::min(text.find_first_not_of("0123456789.,"), text.size());
  if (text.find('.') >= end) return text;
  std::size_t kept = text.find_last_not_of('0', end - 1);
  if (text[kept] != '.') ++kept;
  return text.erase(kept, end - kept);
}

}  // namespace photofinish
