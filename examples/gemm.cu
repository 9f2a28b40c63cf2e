// The whole GEMM, C = alpha · op(A) · op(B) + beta · C, for a batch of row-major matrices in half precision.
// Add your own kernel beside `naive`, and see it against cuBLAS:
//
//   photofinish run examples/gemm.cu --size 512,1024 --param batch=4 --param transpose_b=false,true
//   --baseline cublas
#include <cublas_v2.h>
#include <cuda_fp16.h>

#include <memory>
#include <photofinish/photofinish.hpp>
#include <vector>

struct Gemm {
  int m, n, k, batch;
  bool transpose_a, transpose_b;  // A is then stored as k×m, and B as n×k.
  float alpha, beta;

  __host__ __device__ size_t a_index(int matrix, int row, int inner) const {
    return transpose_a ? (size_t(matrix) * k + inner) * m + row : (size_t(matrix) * m + row) * k + inner;
  }
  __host__ __device__ size_t b_index(int matrix, int inner, int column) const {
    return transpose_b ? (size_t(matrix) * n + column) * k + inner
                       : (size_t(matrix) * k + inner) * n + column;
  }
  __host__ __device__ size_t c_index(int matrix, int row, int column) const {
    return (size_t(matrix) * m + row) * n + column;
  }

  /// With beta = 0, C is not read, and may hold anything: even NaN.
  __host__ __device__ float kept_of(const __half& c) const { return beta == 0 ? 0 : beta * float(c); }
};

/// One thread for each element of C. As in cuBLAS, the sums are floats.
__global__ void naive(Gemm g, const __half* a, const __half* b, __half* c) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  const int matrix = blockIdx.z;
  if (row >= g.m || column >= g.n) return;
  float sum = 0;
  for (int i = 0; i < g.k; ++i)
    sum += float(a[g.a_index(matrix, row, i)]) * float(b[g.b_index(matrix, i, column)]);
  __half& result = c[g.c_index(matrix, row, column)];
  result = __half(g.alpha * sum + g.kept_of(result));
}

/// In doubles, and rounded once at the end.
void exact_gemm(const Gemm& g, const __half* a, const __half* b, __half* c) {
  std::vector<float> b_rows(size_t(g.k) * g.n);
  for (int matrix = 0; matrix < g.batch; ++matrix) {
    for (size_t i = 0; i < b_rows.size(); ++i) b_rows[i] = float(b[g.b_index(matrix, i / g.n, i % g.n)]);
#pragma omp parallel for
    for (int row = 0; row < g.m; ++row) {
      std::vector<double> sums(g.n);
      for (int i = 0; i < g.k; ++i) {
        const double factor = float(a[g.a_index(matrix, row, i)]);
        for (int column = 0; column < g.n; ++column)
          sums[column] += factor * b_rows[size_t(i) * g.n + column];
      }
      __half* results = &c[g.c_index(matrix, row, 0)];
      for (int column = 0; column < g.n; ++column)
        results[column] = __double2half(g.alpha * sums[column] + g.kept_of(results[column]));
    }
  }
}

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusName(status));
}

/// cuBLAS is column-major, and so sees each matrix transposed. Cᵀ = op(B)ᵀ · op(A)ᵀ needs no copy.
void cublas_gemm(cublasHandle_t handle, const Gemm& g, const __half* a, const __half* b, __half* c) {
  const auto operation = [](bool transposed) { return transposed ? CUBLAS_OP_T : CUBLAS_OP_N; };
  check(cublasGemmStridedBatchedEx(
      handle, operation(g.transpose_b), operation(g.transpose_a), g.n, g.m, g.k, &g.alpha,  //
      b, CUDA_R_16F, g.transpose_b ? g.k : g.n, 1LL * g.k * g.n,                            //
      a, CUDA_R_16F, g.transpose_a ? g.m : g.k, 1LL * g.m * g.k, &g.beta,                   //
      c, CUDA_R_16F, g.n, 1LL * g.m * g.n, g.batch, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
}

void workload(photofinish::Case& c) {
  using photofinish::Call;
  c.summary("C = alpha · op(A) · op(B) + beta · C, in half precision");
  const auto size = c.size(1024, 1024, 1024);
  const Gemm g{size[0],
               size[1],
               size[2],
               c.param("batch", 1, {.help = "How many products there are", .least = 1, .most = 65535}),
               c.param("transpose_a", false),
               c.param("transpose_b", false),
               c.param("alpha", 1.0F),
               c.param("beta", 0.5F)};

  // The matrices of a batch lie one below the other.
  const auto stacked = [&](long long rows, long long columns, bool transposed) {
    return transposed ? photofinish::Shape(g.batch * columns, rows)
                      : photofinish::Shape(g.batch * rows, columns);
  };
  const auto A = c.input<__half>("A", stacked(g.m, g.k, g.transpose_a));
  const auto B = c.input<__half>("B", stacked(g.k, g.n, g.transpose_b));
  const auto C = g.beta == 0 ? c.output<__half>("C", stacked(g.m, g.n, false))
                             : c.in_out<__half>("C", stacked(g.m, g.n, false));
  c.flops(2.0 * g.batch * g.m * g.n * g.k);
  c.answer([=](Call call) { exact_gemm(g, call[A], call[B], call[C]); });

  const auto launch_naive = [=](Call call) {
    const dim3 block(call.block.x, call.block.y);
    const dim3 grid((g.n + block.x - 1) / block.x, (g.m + block.y - 1) / block.y, g.batch);
    naive<<<grid, block, 0, call.stream>>>(g, call[A], call[B], call[C]);
  };
  c.gpu("naive", launch_naive).block({32, 8});

  // The handle and its work space are made once, outside the timer.
  const auto set_up_cublas = [=](photofinish::Setup& setup) {
    cublasHandle_t made = nullptr;
    check(cublasCreate(&made));
    const std::shared_ptr<cublasContext> handle(made, cublasDestroy);
    check(cublasSetStream(made, setup.stream));
    check(cublasSetMathMode(made, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION));
    const auto space = setup.scratch<char>(32 << 20);
    return [=](Call call) {
      check(cublasSetWorkspace(handle.get(), call[space], space.size()));
      cublas_gemm(handle.get(), g, call[A], call[B], call[C]);
    };
  };
  c.gpu("cublas", set_up_cublas).library().arithmetic(photofinish::Arithmetic::tensor);
}
