// cuBLAS calls the first kernel that its heuristic proposes. cuBLASLt lists the others too, and one may be
// faster.
#include <cublasLt.h>

#include "app/machine/gpu/cublas.hpp"
#include "operators/numbers.hpp"

namespace photofinish::gpu {
namespace {
namespace lt {

using Operation = std::unique_ptr<cublasLtMatmulDescOpaque_t, Releaser<cublasLtMatmulDescDestroy>>;
using Layout = std::unique_ptr<cublasLtMatrixLayoutOpaque_t, Releaser<cublasLtMatrixLayoutDestroy>>;
using Preference =
    std::unique_ptr<cublasLtMatmulPreferenceOpaque_t, Releaser<cublasLtMatmulPreferenceDestroy>>;

template <class Owner>
Owner create(auto* function, auto... arguments) {
  typename Owner::pointer handle = nullptr;
  check_cublas(function(&handle, arguments...));
  return Owner(handle);
}

template <class T>
constexpr cudaDataType data_type() {
  if (sizeof(T) == 2) return std::is_same_v<T, Half> ? CUDA_R_16F : CUDA_R_16BF;
  return sizeof(T) == 4 ? CUDA_R_32F : CUDA_R_64F;
}

/// Column-major, so as in Cublas::multiply(), it is Cᵀ = Bᵀ · Aᵀ.
template <class T>
struct Description {
  static Layout layout(int rows, int columns) {
    return create<Layout>(cublasLtMatrixLayoutCreate, data_type<T>(), columns, rows, columns);
  }

  MatmulShape shape;
  Operation operation =
      create<Operation>(cublasLtMatmulDescCreate, sizeof(T) == 8 ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F,
                        data_type<SumOf<T>>());
  Layout a = layout(shape.m, shape.k);
  Layout b = layout(shape.k, shape.n);
  Layout c = layout(shape.m, shape.n);
};

template <class T>
Cublas::Product<T> call_of(const std::shared_ptr<const Description<T>>& product,
                           const cublasLtMatmulAlgo_t& kernel, cublasLtHandle_t handle,
                           std::span<std::byte> work_space, cudaStream_t stream) {
  return [=](const T* a, const T* b, T* c) {
    const SumOf<T> one = 1;
    const SumOf<T> zero = 0;
    check_cublas(cublasLtMatmul(handle, product->operation.get(), &one, b, product->b.get(), a,
                                product->a.get(), &zero, c, product->c.get(), c, product->c.get(), &kernel,
                                work_space.data(), work_space.size(), stream));
  };
}

}  // namespace lt
}  // namespace

template <class T>
std::vector<Cublas::Product<T>> Cublas::candidates(MatmulShape shape) const {
  constexpr int most = 8;
  auto* const handle = reinterpret_cast<cublasLtHandle_t>(handle_.get());  // The manual allows this.
  const auto product = std::make_shared<const lt::Description<T>>(lt::Description<T>{shape});
  const auto preference = lt::create<lt::Preference>(cublasLtMatmulPreferenceCreate);
  const auto prefer = [&](cublasLtMatmulPreferenceAttributes_t attribute, auto value) {
    check_cublas(cublasLtMatmulPreferenceSetAttribute(preference.get(), attribute, &value, sizeof value));
  };
  prefer(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, std::uint64_t{work_space_.size()});
  // The other ways to add up the parts of a split K round them to the output's type.
  prefer(CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK,
         std::uint32_t{sizeof(T) == 2 ? CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE
                                      : CUBLASLT_REDUCTION_SCHEME_MASK});

  std::array<cublasLtMatmulHeuristicResult_t, most> proposals{};
  int count = 0;
  const cublasStatus_t status = cublasLtMatmulAlgoGetHeuristic(
      handle, product->operation.get(), product->b.get(), product->a.get(), product->c.get(),
      product->c.get(), preference.get(), most, proposals.data(), &count);
  if (status == CUBLAS_STATUS_NOT_SUPPORTED) return {};
  check_cublas(status);
  std::vector<Product<T>> products;
  for (const cublasLtMatmulHeuristicResult_t& proposal : std::span(proposals).first(count)) {
    products.push_back(lt::call_of(product, proposal.algo, handle, work_space_.span(), stream_));
  }
  return products;
}

template std::vector<Cublas::Product<float>> Cublas::candidates(MatmulShape) const;
template std::vector<Cublas::Product<double>> Cublas::candidates(MatmulShape) const;
template std::vector<Cublas::Product<Bfloat16>> Cublas::candidates(MatmulShape) const;
template std::vector<Cublas::Product<Half>> Cublas::candidates(MatmulShape) const;

}  // namespace photofinish::gpu
