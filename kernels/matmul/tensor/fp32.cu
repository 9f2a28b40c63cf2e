// fp32 accuracy from three fp16 products on tensor cores: high and low parts, after Ootomo and Yokota.
//
// Of (high + low) · (high + low), only low · low is too small to count. Tensor cores are so much faster than
// CUDA cores that the other three products, and the passes that prepare them, still win.
#include "kernels/common/scratch.cuh"
#include "kernels/matmul/matmul.hpp"
#include "kernels/matmul/tensor/choice.cuh"
#include "kernels/matmul/tensor/split.cuh"

namespace photofinish::kernels {
namespace {

/// The sink that undoes the scaling.
struct Rescaled {
  float* c;
  const Line* rows;
  const Line* columns;

  __device__ __forceinline__ float finish(float sum, int row, int column) const {
    return ldexpf(sum, __ldg(&rows[row].exponent) + __ldg(&columns[column].exponent));
  }
};

SplitMatrix room_for(int rows, int columns, int lines, Scratch& scratch) {
  return {scratch.take<half>(2 * row_start(rows, padded_pitch(columns))), scratch.take<Line>(lines), rows,
          columns};
}

struct Plan {
  Plan(MatmulShape shape, CodePath path, std::byte* buffer)
      : choice(shape, path),
        scratch(buffer),
        a(room_for(shape.m, shape.k, shape.m, scratch)),
        b(room_for(shape.k, shape.n, shape.n, scratch)),
        partial_sums(scratch.take<float>(choice.parts().partial_sums(shape))) {}

  TensorChoice<2, Rescaled> choice;
  Scratch scratch;
  SplitMatrix a, b;
  float* partial_sums;
};

}  // namespace

std::size_t matmul_tensor_scratch(MatmulShape shape, CodePath path) {
  return Plan(shape, path, nullptr).scratch.bytes_taken();
}

void matmul_tensor(const float* a, const float* b, float* c, MatmulShape shape, std::byte* scratch,
                   CodePath path, Stream stream) {
  const Plan plan(shape, path, scratch);
  split_operands(a, b, plan.a, plan.b, stream);
  plan.choice.multiply(plan.a.operand(), plan.b.operand(), {c, plan.a.lines, plan.b.lines}, plan.partial_sums,
                       stream);
  repair_product(a, b, c, shape, plan.a.lines, plan.b.lines, stream);
}

}  // namespace photofinish::kernels
