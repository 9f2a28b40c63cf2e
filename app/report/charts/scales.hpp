// From values to places along an axis.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace photofinish {

/// Places positive values between two coordinates, by their logarithms.
class LogScale {
 public:
  LogScale(std::span<const double> values, double start, double end);

  [[nodiscard]] double operator()(double value) const;
  [[nodiscard]] double lowest() const;
  [[nodiscard]] double highest() const;

  /// Round values, no more than `most` of them.
  [[nodiscard]] std::vector<double> ticks(int most) const;

 private:
  double low_ = 0, high_ = 0;
  double start_, end_;
};

/// Zero and up to four round values, evenly spaced, none above `highest`.
std::vector<double> linear_ticks(double highest);

/// A formatted quantity without the zeros that an axis does not need: "1.00 ms" becomes "1 ms".
std::string tick_label(std::string text);

}  // namespace photofinish
