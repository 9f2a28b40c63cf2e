#include "app/gpu/cublas.hpp"

#include <fmt/format.h>

#include "app/gpu/libraries.hpp"

namespace photofinish::gpu {
namespace {

/// What the manual recommends for Hopper, the most of any card. With its own, cuBLAS never allocates in a
/// graph.
constexpr std::size_t work_space_bytes = std::size_t{32} << 20;

void check_cublas(cublasStatus_t status,
                  const std::source_location& where = std::source_location::current()) {
  if (status != CUBLAS_STATUS_SUCCESS) throw CudaError(cublasGetStatusName(status), where);
}

}  // namespace

Cublas::Cublas(cudaStream_t stream, cublasMath_t mode) : work_space_(work_space_bytes) {
  cublasHandle_t handle = nullptr;
  check_cublas(cublasCreate(&handle));
  handle_.reset(handle);
  check_cublas(cublasSetMathMode(handle, mode));
  check_cublas(cublasSetStream(handle, stream));
  // After the stream, since setting that resets the work space.
  check_cublas(cublasSetWorkspace(handle, work_space_.data(), work_space_bytes));
}

void Cublas::multiply(const float* a, const float* b, float* c, MatmulShape shape) const {
  // cuBLAS is column-major, and so sees each matrix transposed. Cᵀ = Bᵀ · Aᵀ needs no copy.
  const float one = 1;
  const float zero = 0;
  check_cublas(cublasSgemm(handle_.get(), CUBLAS_OP_N, CUBLAS_OP_N, shape.n, shape.m, shape.k, &one, b,
                           shape.n, a, shape.k, &zero, c, shape.n));
}

std::string cublas_version() {
  const auto part = [](libraryPropertyType type) {
    int value = 0;
    check_cublas(cublasGetProperty(type, &value));
    return value;
  };
  return fmt::format("{}.{}.{}", part(MAJOR_VERSION), part(MINOR_VERSION), part(PATCH_LEVEL));
}

Runner cublas_matmul(MatmulShape shape, Stream stream) {
  return {[shape, cublas = std::make_shared<Cublas>(stream)](const Operands& operands) {
    cublas->multiply(view_as<const float>(operands.inputs[0]).data(),
                     view_as<const float>(operands.inputs[1]).data(), view_as<float>(operands.output).data(),
                     shape);
  }};
}

}  // namespace photofinish::gpu
