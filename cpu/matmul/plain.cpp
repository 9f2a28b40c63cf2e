// The three loops, ordered so that the innermost runs along rows of B and C, where it can be vectorised.
#include <algorithm>

#include "cpu/matmul/matmul.hpp"

namespace photofinish::cpu {
namespace {

template <class T>
void three_loops(std::span<const T> a, std::span<const T> b, std::span<T> c, MatmulShape shape,
                 Threads threads) {
  for_each_row(threads, shape.m, [=](int row) {
    T* sums = &c[row_start(row, shape.n)];
    std::fill_n(sums, shape.n, T{0});
    for (int i = 0; i < shape.k; ++i) {
      const T factor = a[row_start(row, shape.k) + i];
      const T* b_row = &b[row_start(i, shape.n)];
      for (int column = 0; column < shape.n; ++column) sums[column] += factor * b_row[column];
    }
  });
}

}  // namespace

void matmul_plain(std::span<const float> a, std::span<const float> b, std::span<float> c, MatmulShape shape,
                  Threads threads) {
  three_loops(a, b, c, shape, threads);
}

void matmul_plain(std::span<const double> a, std::span<const double> b, std::span<double> c,
                  MatmulShape shape, Threads threads) {
  three_loops(a, b, c, shape, threads);
}

}  // namespace photofinish::cpu
