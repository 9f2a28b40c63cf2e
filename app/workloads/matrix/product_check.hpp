// Holds a product against its reference, in norm and element by element. docs/method.md derives the limits.
#pragma once

#include "app/record/record.hpp"
#include "app/workloads/matrix/reference_product.hpp"

namespace photofinish {

template <class T>
inline constexpr const char* precision_name = "fp32";
template <>
inline constexpr const char* precision_name<double> = "fp64";
template <>
inline constexpr const char* precision_name<Bfloat16> = "bf16";

/// For float, double and Bfloat16.
template <class T>
class ProductCheck {
 public:
  ProductCheck(std::span<const T> a, std::span<const T> b, MatmulShape shape)
      : shape_(shape), reference_(reference_product(a, b, shape)) {}

  /// Throws WrongAnswer. `tolerance` is a relative error that is allowed on top of the precision's own.
  [[nodiscard]] Accuracy judge(std::span<const T> c, double tolerance = 0) const;

  /// The check of a single element.
  [[nodiscard]] bool passes(double value, std::size_t index, double tolerance) const;

  /// The norm of the error over that of the result, whether it passes or not.
  [[nodiscard]] double relative_error(std::span<const T> c) const;

 private:
  MatmulShape shape_;
  ReferenceProduct reference_;
};

}  // namespace photofinish
