// The variants of matmul. Every precision has the same rows; one that means nothing there is skipped.
#pragma once

#include "app/workloads/table.hpp"
#include "operators/numbers.hpp"

namespace photofinish {

struct MatmulProblem : Setting {
  MatmulShape shape;

  void halve() { halve_largest({&shape.m, &shape.n, &shape.k}); }
};

/// For float, double and Bfloat16.
template <class T>
Table<MatmulProblem> matmul_table();

}  // namespace photofinish
