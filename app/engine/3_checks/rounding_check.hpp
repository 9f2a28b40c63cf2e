// For a job whose rounding nobody has worked out. Its output is held against an exact one, and may be off by
// some times what a trusted library is in the same precision.
#pragma once

#include <photofinish/photofinish.hpp>
#include <span>
#include <string>
#include <vector>

#include "app/support/bytes.hpp"

namespace photofinish {

class RoundingCheck {
 public:
  /// `terms` is about how many are summed for one output.
  RoundingCheck(std::vector<double> exact, detail::ElementType element, double terms);

  /// Widens the limits, so that they allow for what the library gave.
  void allow_like(std::span<const double> trusted);
  void write_right(Bytes output) const;
  /// `tolerance` is a further relative error. Throws WrongAnswer.
  [[nodiscard]] Accuracy judge(ConstBytes found, double tolerance) const;

 private:
  std::vector<double> exact_;
  detail::ElementType element_;
  bool has_long_sums_;
  double norm_ = 0;
  double relative_limit_ = 0;  ///< Of the error's norm,
  double absolute_limit_ = 0;  ///< and of one value's error.
};

/// What an error of that size in fp32 points to, as the end of a sentence. Empty for any other size.
std::string lower_precision_hint(double relative_error);

}  // namespace photofinish
