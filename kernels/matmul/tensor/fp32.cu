// fp32 accuracy from three products on tensor cores, of high and low parts, after Ootomo and Yokota.
//
// Of (high + low) · (high + low), only low · low is too small to count. Tensor cores are so much faster than
// CUDA cores that the other three products, and the passes that prepare them, still win. Where those passes
// would cost too much, tf32_sums.cuh does without them.
#include "kernels/common/scratch.cuh"
#include "kernels/matmul/matmul.hpp"
#include "kernels/matmul/tensor/padded_plan.cuh"
#include "kernels/matmul/tensor/split.cuh"

namespace photofinish::kernels {
namespace {

SplitMatrix room_for(int rows, int columns, int lines, Scratch& scratch) {
  return {scratch.take<Half>(2 * row_start(rows, padded_pitch<Half>(columns))), scratch.take<Line>(lines),
          rows, columns};
}

struct HalvesPlan {
  HalvesPlan(MatmulShape shape, CodePath path, std::byte* buffer)
      : choice(decltype(choice)::of(shape, path)),
        scratch(buffer),
        a(room_for(shape.m, shape.k, shape.m, scratch)),
        b(room_for(shape.k, shape.n, shape.n, scratch)),
        doubtful_rows(scratch.take<bool>(shape.m)),
        partial_sums(scratch.take<float>(choice.schedule().parts.partial_sums(shape))) {}

  TensorChoice<TensorProduct<Half, 2, Rescaled>> choice;
  Scratch scratch;
  SplitMatrix a, b;
  bool* doubtful_rows;
  float* partial_sums;
};

}  // namespace

FloatSplit best_float_split(MatmulShape shape, CodePath path) {
  // The passes read and write A, and read B once more for its scales.
  constexpr double launches_ns = 5000, floats_per_ns_and_sm = 5.5;
  const double passes_ns = launches_ns + (2.1 * shape.m + 3.2 * shape.n) * shape.k /
                                             (floats_per_ns_and_sm * multiprocessor_count());
  const double halves_ns = passes_ns + HalvesPlan(shape, path, nullptr).choice.schedule().estimate_ns;
  return halves_ns < PaddedPlan<float>(shape, path, nullptr).estimate_ns() ? FloatSplit::halves
                                                                           : FloatSplit::tf32;
}

std::size_t matmul_tensor_scratch(MatmulShape shape, FloatSplit split, CodePath path) {
  if (split == FloatSplit::tf32) return PaddedPlan<float>(shape, path, nullptr).scratch_bytes();
  return HalvesPlan(shape, path, nullptr).scratch.bytes_taken();
}

void matmul_tensor(const float* a, const float* b, float* c, MatmulShape shape, FloatSplit split,
                   std::byte* scratch, CodePath path, Stream stream) {
  if (split == FloatSplit::tf32) return PaddedPlan<float>(shape, path, scratch).multiply(a, b, c, stream);
  const HalvesPlan plan(shape, path, scratch);
  split_operands(a, b, plan.a, plan.b, plan.doubtful_rows, stream);
  plan.choice.multiply({plan.a.operand(),
                        plan.b.operand(),
                        {c, plan.a.lines, plan.b.lines, plan.doubtful_rows},
                        plan.partial_sums},
                       stream);
  repair_product(a, b, c, shape, plan.doubtful_rows, stream);
}

}  // namespace photofinish::kernels
