#include "app/engine/3_checks/product_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "app/engine/3_checks/rounding_check.hpp"
#include "app/support/units.hpp"
#include "photofinish/errors.hpp"

namespace photofinish {
namespace {

struct Limits {
  double of_magnitude;  ///< An element may be off by this share of |A|·|B|,
  double of_result;     ///< and this share of its own value.
  double norm;
  double absolute = 0;  ///< Absolute error, for fp16's subnormal step.

  /// False for NaN.
  [[nodiscard]] bool allow(double error, const ReferenceProduct& reference, std::size_t i) const {
    return error <=
           absolute + of_magnitude * reference.magnitude[i] + of_result * std::abs(reference.value(i));
  }
};

template <class T>
Limits limits_for(MatmulShape shape, double tolerance) {
  constexpr double unit = std::numeric_limits<SumOf<T>>::epsilon() / 2;
  const double root_k = std::sqrt(shape.k);
  const double scatter = 1 / std::sqrt(1.0 * shape.m * shape.n);  // Few errors average out less.
  Limits limits{16 * unit + tolerance, 4 * root_k * unit,
                unit * (root_k + 2) * (1.5 + 12 * scatter) + tolerance};
  if constexpr (sizeof(T) == 2) {
    // Tensor cores truncate their sums towards zero, and the result is rounded to 8 or 11 bits.
    const double truncation = unit * shape.k / 4;
    constexpr double rounding = std::is_same_v<T, Half> ? 0x1p-11 : 0x1p-8;
    limits.absolute = std::is_same_v<T, Half> ? 0x1p-25 : 0;
    limits.of_magnitude += root_k * unit;
    limits.of_result += truncation + rounding;
    limits.norm += truncation + rounding * std::min(1.0, 0.6 + 2 * scatter);
  }
  return limits;
}

}  // namespace

template <class T>
Accuracy ProductCheck<T>::judge(std::span<const T> c, double tolerance) const {
  const Limits limits = limits_for<T>(shape_, tolerance);
  std::size_t wrong = 0;
  std::size_t first_wrong = c.size();
  double largest = 0;
  double error_squares = 0;
  double exact_squares = 0;
  double magnitude_squares = 0;
#pragma omp parallel for reduction(+ : wrong, error_squares, exact_squares, magnitude_squares) \
    reduction(min : first_wrong) reduction(max : largest)
  for (std::size_t i = 0; i < c.size(); ++i) {
    const double exact = reference_.value(i);
    const double magnitude = reference_.magnitude[i];
    const double error = std::abs(reference_.error_of(c[i], i));
    if (!limits.allow(error, reference_, i)) {
      ++wrong;
      first_wrong = std::min(first_wrong, i);
    }
    largest = std::max(largest, error);
    error_squares += error * error;
    exact_squares += exact * exact;
    magnitude_squares += magnitude * magnitude;
  }
  // One wrong value can have that size too, so it takes many.
  const bool is_widespread = std::is_same_v<T, float> && (wrong == 0 || wrong > c.size() / 8);
  const std::string hint =
      is_widespread ? lower_precision_hint(std::sqrt(error_squares / exact_squares)) : "";
  if (wrong > 0) {
    constexpr int digits = std::numeric_limits<SumOf<T>>::max_digits10;
    throw WrongAnswer(fmt::format(
        "{} of {} values are wrong; the first, in row {}, column {}, is {:.{}g} and should be {:.{}g}{}",
        format_count(wrong), format_count(c.size()), first_wrong / shape_.n, first_wrong % shape_.n,
        static_cast<double>(c[first_wrong]), digits, reference_.value(first_wrong), digits, hint));
  }

  // A small result can cancel to nearly zero, so the scale is at least the expected magnitude.
  const double scale = std::sqrt(std::max(exact_squares, magnitude_squares / shape_.k));
  const double error = std::sqrt(error_squares);
  if (error > limits.norm * scale + limits.absolute * std::sqrt(c.size())) {
    throw WrongAnswer(fmt::format("the relative error is {:.1e}, and {} arithmetic explains at most {:.1e}{}",
                                  error / scale, precision_name<T>, limits.norm, hint));
  }
  return {error == 0 ? 0 : error / (exact_squares > 0 ? std::sqrt(exact_squares) : scale), largest};
}

template <class T>
double ProductCheck<T>::relative_error(std::span<const T> c) const {
  double error_squares = 0;
  double exact_squares = 0;
  for (std::size_t i = 0; i < c.size(); ++i) {
    error_squares += std::pow(reference_.error_of(c[i], i), 2);
    exact_squares += std::pow(reference_.value(i), 2);
  }
  return std::sqrt(error_squares / exact_squares);
}

template class ProductCheck<float>;
template class ProductCheck<double>;
template class ProductCheck<Bfloat16>;
template class ProductCheck<Half>;

}  // namespace photofinish
