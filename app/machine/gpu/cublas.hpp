// A cuBLAS handle on a stream, for row-major matrices.
#pragma once

#include <cublas_v2.h>

#include "app/machine/gpu/cuda.hpp"
#include "operators/numbers.hpp"
#include "operators/shapes.hpp"

namespace photofinish::gpu {

class Cublas {
 public:
  /// The default mode keeps fp32 products in fp32: TF32 has to be asked for.
  explicit Cublas(cudaStream_t stream, cublasMath_t mode = CUBLAS_DEFAULT_MATH);

  /// For float, double, Bfloat16 and Half. The sums of the last two are floats.
  template <class T>
  void multiply(const T* a, const T* b, T* c, MatmulShape shape) const;

  template <class T>
  using Product = std::function<void(const T* a, const T* b, T* c)>;

  /// The kernels that cuBLASLt proposes for the same product at the same precision. They must not outlive
  /// this.
  template <class T>
  [[nodiscard]] std::vector<Product<T>> candidates(MatmulShape shape) const;

  /// A square matrix of fp16 numbers times itself, with sums in floats.
  void square_halves(const void* a, void* c, int side) const;

  void add(const float* a, const float* b, float* c, int count) const;
  void transpose(const float* in, float* out, int rows, int columns) const;

 private:
  cudaStream_t stream_;
  DeviceBuffer<std::byte> work_space_;
  std::unique_ptr<cublasContext, Releaser<cublasDestroy>> handle_;
};

void check_cublas(cublasStatus_t status, const std::source_location& where = std::source_location::current());

std::string cublas_version();

}  // namespace photofinish::gpu
