#include "app/machine/gpu/cublas.hpp"

#include <fmt/format.h>

namespace photofinish::gpu {
namespace {

/// The manual's size for Hopper, the most of any card. With this, cuBLAS never allocates in a graph.
constexpr std::size_t work_space_bytes = std::size_t{32} << 20;

}  // namespace

void check_cublas(cublasStatus_t status, const std::source_location& where) {
  if (status != CUBLAS_STATUS_SUCCESS) throw CudaError(cublasGetStatusName(status), where);
}

Cublas::Cublas(cudaStream_t stream, cublasMath_t mode) : stream_(stream), work_space_(work_space_bytes) {
  cublasHandle_t handle = nullptr;
  check_cublas(cublasCreate(&handle));
  handle_.reset(handle);
  check_cublas(cublasSetMathMode(handle, mode));
  check_cublas(cublasSetStream(handle, stream));
  // After the stream, since setting that resets the work space.
  check_cublas(cublasSetWorkspace(handle, work_space_.data(), work_space_bytes));
}

template <class T>
void Cublas::multiply(const T* a, const T* b, T* c, MatmulShape shape) const {
  // cuBLAS is column-major, and so sees each matrix transposed. Cᵀ = Bᵀ · Aᵀ needs no copy.
  const SumOf<T> one = 1;
  const SumOf<T> zero = 0;
  const auto [m, n, k] = shape;
  if constexpr (std::is_same_v<T, float>) {
    check_cublas(
        cublasSgemm(handle_.get(), CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, b, n, a, k, &zero, c, n));
  } else if constexpr (std::is_same_v<T, double>) {
    check_cublas(
        cublasDgemm(handle_.get(), CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, b, n, a, k, &zero, c, n));
  } else {
    const cudaDataType type = std::is_same_v<T, Half> ? CUDA_R_16F : CUDA_R_16BF;
    check_cublas(cublasGemmEx(handle_.get(), CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, b, type, n, a, type, k,
                              &zero, c, type, n, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
  }
}

void Cublas::square_halves(const void* a, void* c, int side) const {
  const float one = 1;
  const float zero = 0;
  check_cublas(cublasGemmEx(handle_.get(), CUBLAS_OP_T, CUBLAS_OP_N, side, side, side, &one, a, CUDA_R_16F,
                            side, a, CUDA_R_16F, side, &zero, c, CUDA_R_16F, side, CUBLAS_COMPUTE_32F,
                            CUBLAS_GEMM_DEFAULT));
}

void Cublas::add(const float* a, const float* b, float* c, int count) const {
  // cublasSaxpy works in place, so this adds two matrices. One long column would be ten times slower than
  // many.
  constexpr int height = 8192;
  const float one = 1;
  const auto add_columns = [&](int first, int rows, int columns) {
    if (rows == 0 || columns == 0) return;
    check_cublas(cublasSgeam(handle_.get(), CUBLAS_OP_N, CUBLAS_OP_N, rows, columns, &one, a + first, rows,
                             &one, b + first, rows, c + first, rows));
  };
  add_columns(0, height, count / height);
  add_columns(count - count % height, count % height, 1);
}

void Cublas::transpose(const float* in, float* out, int rows, int columns) const {
  // With beta = 0 the second operand is not read, and the manual lets it be the output itself.
  const float one = 1;
  const float zero = 0;
  check_cublas(cublasSgeam(handle_.get(), CUBLAS_OP_T, CUBLAS_OP_N, rows, columns, &one, in, columns, &zero,
                           out, rows, out, rows));
}

template void Cublas::multiply(const float*, const float*, float*, MatmulShape) const;
template void Cublas::multiply(const double*, const double*, double*, MatmulShape) const;
template void Cublas::multiply(const Bfloat16*, const Bfloat16*, Bfloat16*, MatmulShape) const;
template void Cublas::multiply(const Half*, const Half*, Half*, MatmulShape) const;

std::string cublas_version() {
  const auto part = [](libraryPropertyType type) {
    int value = 0;
    check_cublas(cublasGetProperty(type, &value));
    return value;
  };
  return fmt::format("{}.{}.{}", part(MAJOR_VERSION), part(MINOR_VERSION), part(PATCH_LEVEL));
}

}  // namespace photofinish::gpu
