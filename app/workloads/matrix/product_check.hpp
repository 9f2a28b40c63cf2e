// Holds a product against float64, both in norm and element by element. docs/method.md derives the limits.
#pragma once

#include <span>
#include <vector>

#include "app/record/record.hpp"
#include "operators/shapes.hpp"

namespace photofinish {

class ProductCheck {
 public:
  ProductCheck(std::span<const float> a, std::span<const float> b, MatmulShape shape);

  static double bytes_needed(MatmulShape shape);

  /// Throws WrongAnswer.
  [[nodiscard]] Accuracy judge(std::span<const float> c) const;

  /// The norm of the error over that of the result, whether it passes or not.
  [[nodiscard]] double relative_error(std::span<const float> c) const;

 private:
  MatmulShape shape_;
  std::vector<double> exact_;
  std::vector<double>
      magnitude_;  ///< |A| · |B|: what rounding errors scale with, even where the terms cancel.
};

}  // namespace photofinish
