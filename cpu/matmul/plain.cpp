// The three loops, ordered so that the innermost runs along rows of B and C, where the compiler vectorises
// it.
#include <algorithm>

#include "cpu/matmul/matmul.hpp"

namespace photofinish::cpu {

void matmul_plain(std::span<const float> a, std::span<const float> b, std::span<float> c, MatmulShape shape,
                  Threads threads) {
  for_each_row(threads, shape.m, [=](int row) {
    float* sums = &c[row_start(row, shape.n)];
    std::fill_n(sums, shape.n, 0.0F);
    for (int i = 0; i < shape.k; ++i) {
      const float factor = a[row_start(row, shape.k) + i];
      const float* b_row = &b[row_start(i, shape.n)];
      for (int column = 0; column < shape.n; ++column) sums[column] += factor * b_row[column];
    }
  });
}

}  // namespace photofinish::cpu
