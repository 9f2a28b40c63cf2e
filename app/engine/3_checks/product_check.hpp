// Checks a matrix product against its reference, in norm and by element. docs/method.md derives the limits.
#pragma once

#include "app/engine/3_checks/reference_product.hpp"
#include "photofinish/types.hpp"

namespace photofinish {

template <class T>
inline constexpr const char* precision_name = "fp32";
template <>
inline constexpr const char* precision_name<double> = "fp64";
template <>
inline constexpr const char* precision_name<Bfloat16> = "bf16";
template <>
inline constexpr const char* precision_name<Half> = "fp16";

/// For float, double, Bfloat16 and Half.
template <class T>
class ProductCheck {
 public:
  ProductCheck(std::span<const T> a, std::span<const T> b, MatmulShape shape)
      : shape_(shape), reference_(reference_product(a, b, shape)) {}

  /// Throws WrongAnswer. `tolerance` is a relative error that is allowed on top of the precision's own.
  [[nodiscard]] Accuracy judge(std::span<const T> c, double tolerance = 0) const;

  /// An element of the reference, rounded.
  [[nodiscard]] T right(std::size_t index) const { return T(static_cast<SumOf<T>>(reference_.value(index))); }

  /// The norm of the error over that of the result, with no check.
  [[nodiscard]] double relative_error(std::span<const T> c) const;

 private:
  MatmulShape shape_;
  ReferenceProduct reference_;
};

}  // namespace photofinish
