// The variants of matmul. Every precision has the same rows; one that means nothing there is skipped.
#pragma once

#include "operators/numbers.hpp"
#include "photofinish/photofinish.hpp"

namespace photofinish {

template <class T>
struct Matrices {
  MatmulShape shape;
  Buffer<T> a, b, c;
};

/// For float, double, Bfloat16 and Half.
template <class T>
void add_matmul_rows(Case& c, const Matrices<T>& m);

}  // namespace photofinish
