#include "app/engine/3_checks/rounding_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "app/engine/3_checks/elements.hpp"
#include "app/support/units.hpp"

namespace photofinish {
namespace {

using detail::ElementType;

/// A longer sum in sequence has the error of a narrower type, and could not be told from one.
constexpr double longest_sum = 65536;

/// The spacing of the type's values, at 1.
double epsilon_of(ElementType element) {
  using enum detail::ElementType;
  static const std::map<ElementType, double> spacings{
      {f16, 0x1p-10}, {bf16, 0x1p-7}, {f32, 0x1p-23}, {f64, 0x1p-52}};
  return is_floating(element) ? spacings.at(element) : 0;
}

/// A sum in sequence has many times the error of one in pairs. In 16 bits the sums are wider than the result,
/// and its one rounding is most of the error.
double leeway_of(ElementType element) {
  return element == ElementType::f16 || element == ElementType::bf16 ? 3 : 16;
}

/// Zero where both are the same infinity, or both NaN. NaN if only one is.
double error_between(double found, double exact) {
  return found == exact || (std::isnan(found) && std::isnan(exact)) ? 0 : std::abs(found - exact);
}

}  // namespace

RoundingCheck::RoundingCheck(std::vector<double> exact, ElementType element, double terms)
    : exact_(std::move(exact)), element_(element), has_long_sums_(terms > longest_sum) {
  for (const double value : exact_) norm_ += std::isfinite(value) ? value * value : 0;
  norm_ = norm_ > 0 ? std::sqrt(norm_) : 1;
  // Rounding errors add up like a random walk.
  const double walk = leeway_of(element) > 3 ? std::sqrt(std::min(terms, longest_sum)) / 2 : 0;
  relative_limit_ = epsilon_of(element) * std::max(leeway_of(element), walk);
  absolute_limit_ = 4 * relative_limit_ * norm_ / std::sqrt(exact_.size());
}

void RoundingCheck::allow_like(std::span<const double> trusted) {
  double squares = 0;
  double largest = 0;
  for (std::size_t i = 0; i < exact_.size(); ++i) {
    const double error = error_between(trusted[i], exact_[i]);
    // Where the type overflows, that is the right answer.
    if (!std::isfinite(error)) exact_[i] = trusted[i];
    if (!std::isfinite(error)) continue;
    squares += error * error;
    largest = std::max(largest, error);
  }
  relative_limit_ = std::max(relative_limit_, leeway_of(element_) * std::sqrt(squares) / norm_);
  absolute_limit_ = std::max(absolute_limit_, leeway_of(element_) * largest);
}

void RoundingCheck::write_right(Bytes output) const {
  with_element_type(element_, [&]<class T>(T) {
    std::ranges::transform(exact_, view_as<T>(output).begin(), [](double value) {
      return T(static_cast<std::conditional_t<std::is_arithmetic_v<T>, T, float>>(value));
    });
  });
}

Accuracy RoundingCheck::judge(ConstBytes found, double tolerance) const {
  const double limit = relative_limit_ + tolerance;
  const double typical = tolerance * norm_ / std::sqrt(exact_.size());
  double squares = 0;
  double largest = 0;
  std::size_t wrong = 0;
  std::size_t first_wrong = exact_.size();
  with_element_type(element_, [&]<class T>(T) {
    const T* const values = view_as<const T>(found).data();
#pragma omp parallel for reduction(+ : squares, wrong) reduction(max : largest) reduction(min : first_wrong)
    for (std::size_t i = 0; i < exact_.size(); ++i) {
      const double error = error_between(static_cast<double>(values[i]), exact_[i]);
      squares += error * error;
      largest = std::max(largest, error);
      if (error == 0 ||
          (std::isfinite(error) && error <= absolute_limit_ + 4 * (typical + limit * std::abs(exact_[i]))))
        continue;
      ++wrong;
      first_wrong = std::min(first_wrong, i);
    }
  });
  const double relative = std::sqrt(squares) / norm_;
  std::string hint = element_ == ElementType::f32 ? lower_precision_hint(relative) : "";
  if (!hint.empty() && has_long_sums_) hint += ", or of adding all terms to one float, as with atomicAdd";
  if (limit > 0 && relative > limit && std::isfinite(relative))
    throw WrongAnswer(fmt::format("the relative error is {:.1e}, and rounding explains at most {:.1e}{}",
                                  relative, limit, hint));
  if (wrong == 0) return {relative, largest};
  const double value = with_element_type(
      element_, [&]<class T>(T) { return static_cast<double>(view_as<const T>(found)[first_wrong]); });
  throw WrongAnswer(
      fmt::format("{} of {} values are wrong; the first, at index {}, is {:.9g} and should be {:.9g}",
                  format_count(wrong), format_count(exact_.size()), first_wrong, value, exact_[first_wrong]));
}

std::string lower_precision_hint(double relative_error) {
  if (!(relative_error > 1e-5 && relative_error < 1e-2)) return "";
  return relative_error < 1.2e-3 ? "; an error of that size is typical of TF32 or fp16 in place of fp32"
                                 : "; an error of that size is typical of bf16 in place of fp32";
}

}  // namespace photofinish
