#include "app/engine/3_checks/reference_product.hpp"

#include <cblas.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "app/support/interrupt.hpp"

namespace photofinish {
namespace {

/// A slice of K at a time, which bounds both the float64 copies and the wait for Ctrl-C.
int slice_depth(MatmulShape shape) {
  constexpr double most_values = 1 << 22;
  return static_cast<int>(
      std::min<double>(shape.k, std::clamp(most_values / (1.0 * shape.m + shape.n), 1.0, 65536.0)));
}

/// Rounded to this step, values have so few bits that K products sum exactly in a double.
double coarse_step(std::span<const double> matrix, int k) {
  double largest = 0;
  for (const double value : matrix) largest = std::max(largest, std::abs(value));
  int exponent = 0;
  std::frexp(largest, &exponent);
  const int bits = (53 - static_cast<int>(std::bit_width(static_cast<unsigned>(k)))) / 2;
  return std::ldexp(1.0, exponent - bits);
}

}  // namespace

template <class T>
ReferenceProduct reference_product(std::span<const T> a, std::span<const T> b, MatmulShape shape) {
  std::vector<double> a_slice;
  std::vector<double> b_slice;
  const auto add_product = [&](std::vector<double>& c, const auto& of_a, const auto& of_b) {
    c.resize(row_start(shape.m, shape.n));
    for (int first = 0; first < shape.k; first += slice_depth(shape)) {
      throw_if_interrupted();
      const int depth = std::min(slice_depth(shape), shape.k - first);
      a_slice.resize(row_start(shape.m, depth));
      b_slice.resize(row_start(depth, shape.n));
      for (int row = 0; row < shape.m; ++row) {
        std::ranges::transform(a.subspan(row_start(row, shape.k) + first, depth),
                               &a_slice[row_start(row, depth)], of_a);
      }
      std::ranges::transform(b.subspan(row_start(first, shape.n), b_slice.size()), b_slice.begin(), of_b);
      cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, shape.m, shape.n, depth, 1, a_slice.data(),
                  depth, b_slice.data(), shape.n, 1, c.data(), shape.n);
    }
  };
  const auto whole = [](double value) { return value; };
  const auto size = [](double value) { return std::abs(value); };

  ReferenceProduct product;
  add_product(product.magnitude, size, size);
  if constexpr (std::is_same_v<T, double>) {
    // The coarse product is exact, and the others are so small that their own rounding no longer counts.
    const auto rounding_to = [](double step) {
      return [step](double value) { return std::rint(value / step) * step; };
    };
    const auto coarse_a = rounding_to(coarse_step(a, shape.k));
    const auto coarse_b = rounding_to(coarse_step(b, shape.k));
    add_product(product.leading, coarse_a, coarse_b);
    add_product(product.rest, coarse_a, [&](double value) { return value - coarse_b(value); });
    add_product(product.rest, [&](double value) { return value - coarse_a(value); }, whole);
  } else {
    add_product(product.leading, whole, whole);
  }
  return product;
}

template ReferenceProduct reference_product(std::span<const float>, std::span<const float>, MatmulShape);
template ReferenceProduct reference_product(std::span<const double>, std::span<const double>, MatmulShape);
template ReferenceProduct reference_product(std::span<const Bfloat16>, std::span<const Bfloat16>,
                                            MatmulShape);
template ReferenceProduct reference_product(std::span<const Half>, std::span<const Half>, MatmulShape);

double reference_product_bytes(MatmulShape shape, bool fp64) {
  return sizeof(double) *
         ((fp64 ? 3.0 : 2.0) * shape.m * shape.n + (1.0 * shape.m + shape.n) * slice_depth(shape));
}

}  // namespace photofinish
