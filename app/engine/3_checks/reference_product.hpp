// A matrix product far more exact than any variant's.
#pragma once

#include <span>
#include <vector>

#include "operators/numbers.hpp"

namespace photofinish {

struct ReferenceProduct {
  std::vector<double> leading;
  std::vector<double> rest;  ///< Low-order part, for fp64 inputs: one double is too coarse.
  /// |A| · |B|: what rounding errors scale with, even where the terms cancel.
  std::vector<double> magnitude;

  [[nodiscard]] double value(std::size_t i) const { return leading[i] + (rest.empty() ? 0 : rest[i]); }
  [[nodiscard]] double error_of(double found, std::size_t i) const {
    return (found - leading[i]) - (rest.empty() ? 0 : rest[i]);
  }
};

/// For float, double, Bfloat16 and Half.
template <class T>
ReferenceProduct reference_product(std::span<const T> a, std::span<const T> b, MatmulShape shape);

double reference_product_bytes(MatmulShape shape, bool fp64);

}  // namespace photofinish
