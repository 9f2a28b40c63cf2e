#include "app/workloads/matrix/product_check.hpp"

#include <cblas.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "app/support/errors.hpp"
#include "app/support/interrupt.hpp"
#include "app/support/units.hpp"

namespace photofinish {
namespace {

constexpr double unit_roundoff = 0x1p-24;

/// A slice of K at a time, which bounds both the float64 copies and the wait for Ctrl-C.
int slice_depth(MatmulShape shape) {
  constexpr double most_values = 1 << 22;
  return static_cast<int>(
      std::min<double>(shape.k, std::clamp(most_values / (1.0 * shape.m + shape.n), 1.0, 65536.0)));
}

void add_product(const std::vector<double>& a, const std::vector<double>& b, std::vector<double>& c,
                 MatmulShape s) {
  throw_if_interrupted();
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, s.m, s.n, s.k, 1, a.data(), s.k, b.data(), s.n, 1,
              c.data(), s.n);
}

}  // namespace

ProductCheck::ProductCheck(std::span<const float> a, std::span<const float> b, MatmulShape shape)
    : shape_(shape), exact_(row_start(shape.m, shape.n)), magnitude_(exact_.size()) {
  std::vector<double> a_slice;
  std::vector<double> b_slice;
  for (int first = 0; first < shape.k; first += slice_depth(shape)) {
    const int depth = std::min(slice_depth(shape), shape.k - first);
    a_slice.resize(row_start(shape.m, depth));
    for (int row = 0; row < shape.m; ++row) {
      std::copy_n(&a[row_start(row, shape.k) + first], depth, &a_slice[row_start(row, depth)]);
    }
    const auto b_rows = b.subspan(row_start(first, shape.n), row_start(depth, shape.n));
    b_slice.assign(b_rows.begin(), b_rows.end());
    add_product(a_slice, b_slice, exact_, {shape.m, shape.n, depth});
    for (double& value : a_slice) value = std::abs(value);
    for (double& value : b_slice) value = std::abs(value);
    add_product(a_slice, b_slice, magnitude_, {shape.m, shape.n, depth});
  }
}

double ProductCheck::bytes_needed(MatmulShape shape) {
  return sizeof(double) * (2.0 * shape.m * shape.n + (1.0 * shape.m + shape.n) * slice_depth(shape));
}

Accuracy ProductCheck::judge(std::span<const float> c) const {
  const double root_k = std::sqrt(shape_.k);
  std::size_t wrong = 0;
  std::size_t first_wrong = c.size();
  double largest = 0;
  double error_squares = 0;
  double exact_squares = 0;
  double magnitude_squares = 0;
#pragma omp parallel for reduction(+ : wrong, error_squares, exact_squares, magnitude_squares) \
    reduction(min : first_wrong) reduction(max : largest)
  for (std::size_t i = 0; i < c.size(); ++i) {
    const double error = std::abs(c[i] - exact_[i]);
    const double limit = unit_roundoff * (16 * magnitude_[i] + 4 * root_k * std::abs(exact_[i]));
    if (!(error <= limit)) {  // Written so that NaN fails.
      ++wrong;
      first_wrong = std::min(first_wrong, i);
    }
    largest = std::max(largest, error);
    error_squares += error * error;
    exact_squares += exact_[i] * exact_[i];
    magnitude_squares += magnitude_[i] * magnitude_[i];
  }
  if (wrong > 0) {
    throw WrongAnswer(fmt::format(
        "{} of {} values are wrong; the first, in row {}, column {}, is {:.9g} and should be {:.9g}",
        format_count(wrong), format_count(c.size()), first_wrong / shape_.n, first_wrong % shape_.n,
        c[first_wrong], exact_[first_wrong]));
  }

  // A few values can cancel to nearly nothing, and their errors average out less; both terms allow for that.
  const double scale = std::sqrt(std::max(exact_squares, magnitude_squares / shape_.k));
  const double limit = unit_roundoff * (root_k + 2) * (1.5 + 12 / std::sqrt(static_cast<double>(c.size())));
  const double error = std::sqrt(error_squares);
  if (error > limit * scale) {
    throw WrongAnswer(fmt::format("the relative error is {:.1e}, and fp32 arithmetic explains at most {:.1e}",
                                  error / scale, limit));
  }
  return {error == 0 ? 0 : error / (exact_squares > 0 ? std::sqrt(exact_squares) : scale), largest};
}

double ProductCheck::relative_error(std::span<const float> c) const {
  double error_squares = 0;
  double exact_squares = 0;
  for (std::size_t i = 0; i < c.size(); ++i) {
    error_squares += (c[i] - exact_[i]) * (c[i] - exact_[i]);
    exact_squares += exact_[i] * exact_[i];
  }
  return std::sqrt(error_squares / exact_squares);
}

}  // namespace photofinish
