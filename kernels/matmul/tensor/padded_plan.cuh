// Tensor cores are fed 16 bytes at a time, so a matrix with other rows is first padded.
#pragma once

#include "kernels/common/scratch.cuh"
#include "kernels/matmul/tensor/choice.cuh"

namespace photofinish::kernels {

template <class T>
__global__ void pad_rows(const T* __restrict__ from, T* __restrict__ to, int rows, int columns, int pitch) {
  const unsigned index = blockIdx.x * blockDim.x + threadIdx.x, pieces = ceil_div(columns, piece_numbers<T>);
  const int row = index / pieces, first = index % pieces * piece_numbers<T>;
  if (row >= rows) return;
  T piece[piece_numbers<T>];
#pragma unroll
  for (int i = 0; i < piece_numbers<T>; ++i)
    piece[i] = first + i < columns ? from[row_start(row, columns) + first + i] : T{};
  uint4 words;
  memcpy(&words, piece, sizeof words);
  *reinterpret_cast<uint4*>(to + row_start(row, pitch) + first) = words;
}

/// An input, with room for a padded copy if it needs one.
template <class T>
class PaddedInput {
 public:
  PaddedInput(int rows, int columns, Scratch& scratch) : rows_(rows), columns_(columns) {
    if (!aligned()) copy_ = scratch.take<T>(row_start(rows, padded_pitch<T>(columns)));
  }

  Operand<T> prepare(const T* matrix, Stream stream) const {
    if (aligned()) return {matrix, rows_, columns_, columns_};
    constexpr std::ptrdiff_t threads = 256;
    const auto blocks = ceil_div(row_start(rows_, ceil_div(columns_, piece_numbers<T>)), threads);
    pad_rows<<<blocks, threads, 0, stream>>>(matrix, copy_, rows_, columns_, padded_pitch<T>(columns_));
    return {copy_, rows_, columns_, padded_pitch<T>(columns_)};
  }

 private:
  [[nodiscard]] bool aligned() const { return columns_ % piece_numbers<T> == 0; }

  int rows_, columns_;
  T* copy_ = nullptr;
};

template <class T>
class PaddedPlan {
 public:
  PaddedPlan(MatmulShape shape, CodePath path, std::byte* buffer)
      : choice_(decltype(choice_)::of(shape, path)),
        scratch_(buffer),
        a_(shape.m, shape.k, scratch_),
        b_(shape.k, shape.n, scratch_),
        partial_sums_(scratch_.take<SumOf<T>>(choice_.schedule().parts.partial_sums(shape))) {}

  [[nodiscard]] double estimate_ns() const { return choice_.schedule().estimate_ns; }
  [[nodiscard]] std::size_t scratch_bytes() const { return scratch_.bytes_taken(); }

  void multiply(const T* a, const T* b, T* c, Stream stream) const {
    choice_.multiply({a_.prepare(a, stream), b_.prepare(b, stream), {c}, partial_sums_}, stream);
  }

 private:
  TensorChoice<TensorProduct<T>> choice_;
  Scratch scratch_;
  PaddedInput<T> a_, b_;
  SumOf<T>* partial_sums_;
};

}  // namespace photofinish::kernels
