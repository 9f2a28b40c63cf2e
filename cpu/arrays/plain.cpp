// The loops as a textbook has them.
#include "cpu/arrays/arrays.hpp"

namespace photofinish::cpu {

void add_plain(const float* a, const float* b, float* c, int n, Threads threads) {
  for_each_row(threads, n, [=](int i) { c[i] = a[i] + b[i]; });
}

void transpose_plain(const float* in, float* out, int rows, int columns, Threads threads) {
  for_each_row(threads, rows, [=](int row) {
    for (int column = 0; column < columns; ++column) out[column * rows + row] = in[row * columns + column];
  });
}

float reduce_plain(const float* in, int n, Threads threads) {
  float sum = 0;
  if (threads == Threads::one) {
    for (int i = 0; i < n; ++i) sum += in[i];
  } else {
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < n; ++i) sum += in[i];
  }
  return sum;
}

}  // namespace photofinish::cpu
