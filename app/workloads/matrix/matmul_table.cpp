#include "app/workloads/matrix/matmul_table.hpp"

#include <cblas.h>

#include "app/gpu/libraries.hpp"
#include "cpu/matmul/matmul.hpp"
#include "kernels/matmul/matmul.hpp"

namespace photofinish {
namespace {

using Problem = MatmulProblem;

template <class T>
constexpr bool is_bf16 = std::is_same_v<T, Bfloat16>;
template <class T>
constexpr bool is_fp64 = std::is_same_v<T, double>;

template <class T>
struct Matrices {
  Matrices(const Operands& operands)  // Implicit, so that a lambda that takes these is a Call.
      : a(view_as<const T>(operands.inputs[0])),
        b(view_as<const T>(operands.inputs[1])),
        c(view_as<T>(operands.output)),
        scratch(operands.scratch) {}

  std::span<const T> a, b;
  std::span<T> c;
  Bytes scratch;
};

/// For bf16, puts an fp32 runner between conversions, with its matrices after its own scratch memory.
template <class T>
Runner on_cpu(const Runner& runner, MatmulShape s, cpu::Threads threads) {
  if (!is_bf16<T>) return runner;
  std::size_t end = runner.scratch_bytes;
  const auto room_for = [&](int rows, int columns) {
    const auto first = round_up<std::size_t>(end, 256);
    end = first + sizeof(float) * rows * columns;
    return [first, bytes = end - first](Bytes scratch) { return scratch.subspan(first, bytes); };
  };
  const auto a = room_for(s.m, s.k);
  const auto b = room_for(s.k, s.n);
  const auto c = room_for(s.m, s.n);
  return {[=](Matrices<Bfloat16> m) {
            cpu::convert(m.a.first(row_start(s.m, s.k)), view_as<float>(a(m.scratch)), threads);
            cpu::convert(m.b.first(row_start(s.k, s.n)), view_as<float>(b(m.scratch)), threads);
            runner.call({{a(m.scratch), b(m.scratch)}, c(m.scratch), m.scratch.first(runner.scratch_bytes)});
            cpu::convert(view_as<const float>(c(m.scratch)), m.c, threads);
          },
          end, "computed in fp32 from the same bf16 inputs, with the conversions in the time"};
}

template <class T>
auto cpu_plain(cpu::Threads threads) {
  return [=](const Problem& p) {
    return on_cpu<T>({[=](Matrices<SumOf<T>> m) { cpu::matmul_plain(m.a, m.b, m.c, p.shape, threads); }},
                     p.shape, threads);
  };
}

template <class T>
Runner cpu_tuned(const Problem& p) {
  if (is_fp64<T>) throw Unavailable("it has no fp64 form");
  return on_cpu<T>(
      {[=](Matrices<float> m) { cpu::matmul_tuned(m.a, m.b, m.c, p.shape, view_as<float>(m.scratch)); },
       cpu::matmul_tuned_scratch() * sizeof(float)},
      p.shape, cpu::Threads::all);
}

template <class T>
Runner openblas(const Problem& p) {
  const auto gemm = std::get<is_fp64<T> ? 1 : 0>(std::pair(&cblas_sgemm, &cblas_dgemm));
  return on_cpu<T>({[=, s = p.shape](Matrices<SumOf<T>> m) {
                     gemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, s.m, s.n, s.k, 1, m.a.data(), s.k,
                          m.b.data(), s.n, 0, m.c.data(), s.n);
                   }},
                   p.shape, cpu::Threads::all);
}

void require_tensor_cores(CodePath path) {
  if (path.architecture < kernels::tensor_architecture)
    throw Unavailable("it needs a card, and a build, for sm_80 or later");
}

template <class T>
Runner gpu_tuned(const Problem& p) {
  if constexpr (is_fp64<T>) {
    throw Unavailable("it has no fp64 form");
  } else if constexpr (is_bf16<T>) {
    require_tensor_cores(p.path);
    return {[=](Matrices<T> m) {
              kernels::matmul_bf16(m.a.data(), m.b.data(), m.c.data(), p.shape, m.scratch.data(), p.path,
                                   p.stream);
            },
            kernels::matmul_bf16_scratch(p.shape, p.path)};
  } else {
    return {[=](Matrices<T> m) {
              kernels::matmul_tuned(m.a.data(), m.b.data(), m.c.data(), p.shape, m.scratch.data(), p.stream);
            },
            kernels::matmul_tuned_scratch(p.shape)};
  }
}

template <class T>
Runner gpu_tensor(const Problem& p) {
  if (!std::is_same_v<T, float>) throw Unavailable("it is for fp32 only");
  require_tensor_cores(p.path);
  return {[=](Matrices<float> m) {
            kernels::matmul_tensor(m.a.data(), m.b.data(), m.c.data(), p.shape, m.scratch.data(), p.path,
                                   p.stream);
          },
          kernels::matmul_tensor_scratch(p.shape, p.path)};
}

template <class T>
Runner cublas(const Problem& p) {
  Runner runner = gpu::cublas_matmul<T>(p.shape, p.stream);
  if (is_bf16<T> && (p.shape.n % 8 != 0 || p.shape.k % 8 != 0)) {
    runner.note =
        "called on the unpadded matrices, though it is faster on rows of a multiple of 16 bytes; gpu-tuned "
        "pads them, within its time";
  }
  return runner;
}

}  // namespace

template <class T>
Table<MatmulProblem> matmul_table() {
  Table<Problem> table{
      {row::cpu_serial(), cpu_plain<T>(cpu::Threads::one)},
      {row::cpu_openmp(), cpu_plain<T>(cpu::Threads::all)},
      {row::cpu_tuned(), cpu_tuned<T>},
      {row::library("openblas", Processor::cpu, "OpenBLAS's cblas_sgemm or cblas_dgemm"), openblas<T>},
      {row::gpu_naive(), with_cuda([](const Problem& p) -> Runner {
         return {[=](Matrices<T> m) {
           kernels::matmul_naive(m.a.data(), m.b.data(), m.c.data(), p.shape, p.block, p.stream);
         }};
       })},
      {row::gpu_tiled({32, 32}), with_cuda([](const Problem& p) -> Runner {
         return {[=](Matrices<T> m) {
           kernels::matmul_tiled(m.a.data(), m.b.data(), m.c.data(), p.shape, p.block, p.stream);
         }};
       })},
      {row::gpu_tuned(), with_cuda([](const auto& p) { return gpu_tuned<T>(p); })},
      {{.name = "gpu-tensor",
        .side = Processor::gpu,
        .summary = "fp32 accuracy from three fp16 products on tensor cores",
        .arithmetic = Arithmetic::emulated_fp32},
       with_cuda([](const auto& p) { return gpu_tensor<T>(p); })},
      {row::library("cublas", Processor::gpu, "cuBLAS's GEMM, without TF32"),
       with_cuda([](const auto& p) { return cublas<T>(p); })},
  };
  if (!std::is_same_v<T, float>) {
    for (Row<Problem>& each : table)
      each.info.arithmetic = is_fp64<T> ? Arithmetic::fp64 : Arithmetic::tensor;
  }
  return table;
}

template Table<MatmulProblem> matmul_table<float>();
template Table<MatmulProblem> matmul_table<double>();
template Table<MatmulProblem> matmul_table<Bfloat16>();

}  // namespace photofinish
