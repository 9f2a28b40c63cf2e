// Products of the types that tensor cores take as they are.
#include "kernels/matmul/matmul.hpp"
#include "kernels/matmul/tensor/choice.cuh"
#include "kernels/matmul/tensor/padded_plan.cuh"

namespace photofinish::kernels {

template <class T>
std::size_t matmul_native_scratch(MatmulShape shape, CodePath path) {
  return PaddedPlan<T>(shape, path, nullptr).scratch_bytes();
}

template <class T>
void matmul_native(const T* a, const T* b, T* c, MatmulShape shape, std::byte* scratch, CodePath path,
                   Stream stream) {
  PaddedPlan<T>(shape, path, scratch).multiply(a, b, c, stream);
}

template std::size_t matmul_native_scratch<Bfloat16>(MatmulShape, CodePath);
template std::size_t matmul_native_scratch<Half>(MatmulShape, CodePath);
template std::size_t matmul_native_scratch<double>(MatmulShape, CodePath);
template void matmul_native(const Bfloat16*, const Bfloat16*, Bfloat16*, MatmulShape, std::byte*, CodePath,
                            Stream);
template void matmul_native(const Half*, const Half*, Half*, MatmulShape, std::byte*, CodePath, Stream);
template void matmul_native(const double*, const double*, double*, MatmulShape, std::byte*, CodePath, Stream);

}  // namespace photofinish::kernels
