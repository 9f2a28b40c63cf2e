#include "app/machine/gpu/cublas.hpp"
#include "app/workloads/libraries.hpp"

namespace photofinish::gpu {

template <class T>
Products<T> cublas_matmul(Setup& setup, MatmulShape shape) {
  // By default, cuBLAS may add up the parts of a split K in 16 bits.
  const cublasMath_t mode =
      sizeof(T) == 2 ? CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION : CUBLAS_DEFAULT_MATH;
  const auto cublas = std::make_shared<Cublas>(setup.stream, mode);
  Products<T> products{[=](const T* a, const T* b, T* c) { cublas->multiply(a, b, c, shape); }};
  for (const auto& candidate : cublas->candidates<T>(shape))
    products.emplace_back([cublas, candidate](const T* a, const T* b, T* c) { candidate(a, b, c); });
  return products;
}

template Products<float> cublas_matmul(Setup&, MatmulShape);
template Products<double> cublas_matmul(Setup&, MatmulShape);
template Products<Bfloat16> cublas_matmul(Setup&, MatmulShape);
template Products<Half> cublas_matmul(Setup&, MatmulShape);

std::function<void(const float*, const float*, float*)> cublas_add(Setup& setup, int count) {
  const auto cublas = std::make_shared<Cublas>(setup.stream);
  return [=](const float* a, const float* b, float* c) { cublas->add(a, b, c, count); };
}

std::function<void(const float*, float*)> cublas_transpose(Setup& setup, int rows, int columns) {
  const auto cublas = std::make_shared<Cublas>(setup.stream);
  return [=](const float* in, float* out) { cublas->transpose(in, out, rows, columns); };
}

}  // namespace photofinish::gpu
