// The bf16 product. Tensor cores are fed 16 bytes at a time, so a matrix with other rows is first padded.
#include "kernels/common/scratch.cuh"
#include "kernels/matmul/matmul.hpp"
#include "kernels/matmul/tensor/choice.cuh"

namespace photofinish::kernels {
namespace {

constexpr int piece_numbers = sizeof(uint4) / sizeof(Bfloat16);

__global__ void pad_rows(const Bfloat16* __restrict__ from, Bfloat16* __restrict__ to, int rows, int columns,
                         int pitch) {
  const unsigned index = blockIdx.x * blockDim.x + threadIdx.x, pieces = ceil_div(columns, piece_numbers);
  const int row = index / pieces, first = index % pieces * piece_numbers;
  if (row >= rows) return;
  const auto two = [&](int offset) {
    const auto at = [&](int column) -> uint32_t {
      return column < columns ? from[row_start(row, columns) + column].bits : 0;
    };
    return at(first + offset) | at(first + offset + 1) << 16;
  };
  *reinterpret_cast<uint4*>(to + row_start(row, pitch) + first) = {two(0), two(2), two(4), two(6)};
}

/// An input, with room for a padded copy if it needs one.
class Input {
 public:
  Input(int rows, int columns, Scratch& scratch) : rows_(rows), columns_(columns) {
    if (!aligned()) copy_ = scratch.take<Bfloat16>(row_start(rows, padded_pitch(columns)));
  }

  Operand<1> prepare(const Bfloat16* matrix, Stream stream) const {
    if (aligned()) return {matrix, rows_, columns_, columns_};
    constexpr std::ptrdiff_t threads = 256;
    const auto blocks = ceil_div(row_start(rows_, ceil_div(columns_, piece_numbers)), threads);
    pad_rows<<<blocks, threads, 0, stream>>>(matrix, copy_, rows_, columns_, padded_pitch(columns_));
    return {copy_, rows_, columns_, padded_pitch(columns_)};
  }

 private:
  [[nodiscard]] bool aligned() const { return columns_ % piece_numbers == 0; }

  int rows_, columns_;
  Bfloat16* copy_ = nullptr;
};

struct Plan {
  Plan(MatmulShape shape, CodePath path, std::byte* buffer)
      : choice(shape, path),
        scratch(buffer),
        a(shape.m, shape.k, scratch),
        b(shape.k, shape.n, scratch),
        partial_sums(scratch.take<float>(choice.parts().partial_sums(shape))) {}

  TensorChoice<1, Unchanged<Bfloat16>> choice;
  Scratch scratch;
  Input a, b;
  float* partial_sums;
};

}  // namespace

std::size_t matmul_bf16_scratch(MatmulShape shape, CodePath path) {
  return Plan(shape, path, nullptr).scratch.bytes_taken();
}

void matmul_bf16(const Bfloat16* a, const Bfloat16* b, Bfloat16* c, MatmulShape shape, std::byte* scratch,
                 CodePath path, Stream stream) {
  const Plan plan(shape, path, scratch);
  plan.choice.multiply(plan.a.prepare(a, stream), plan.b.prepare(b, stream), {c}, plan.partial_sums, stream);
}

}  // namespace photofinish::kernels
