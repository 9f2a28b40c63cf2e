#include "app/workloads/matrix/matmul_rows.hpp"

#include <cblas.h>
#include <fmt/format.h>

#include "app/engine/3_checks/product_check.hpp"
#include "app/record/ladder.hpp"
#include "app/workloads/libraries.hpp"
#include "app/workloads/rows.hpp"
#include "cpu/matmul/bf16.hpp"
#include "cpu/matmul/matmul.hpp"
#include "kernels/matmul/matmul.hpp"

namespace photofinish {
namespace {

using detail::Function;

template <class T>
constexpr bool is_short = sizeof(T) == 2;
template <class T>
constexpr bool is_fp64 = std::is_same_v<T, double>;

/// `multiply` takes the call and three spans, of doubles or floats. For 16 bits it runs between conversions.
template <class T>
Function on_cpu(Setup& setup, const Matrices<T>& m, cpu::Threads threads, auto multiply) {
  if constexpr (!is_short<T>) {
    return [=](Call call) { multiply(call, span_of(call, m.a), span_of(call, m.b), span_of(call, m.c)); };
  } else {
    setup.note(fmt::format("computed in fp32 from the same {} inputs, with the conversions in the time",
                           precision_name<T>));
    const auto a = setup.scratch<float>(m.a.size());
    const auto b = setup.scratch<float>(m.b.size());
    const auto c = setup.scratch<float>(m.c.size());
    return [=](Call call) {
      cpu::convert<T>(span_of(call, m.a), span_of(call, a), threads);
      cpu::convert<T>(span_of(call, m.b), span_of(call, b), threads);
      multiply(call, span_of(call, a), span_of(call, b), span_of(call, c));
      cpu::convert<float>(span_of(call, c), span_of(call, m.c), threads);
    };
  }
}

template <class T>
bool has_cpu_unit() {
  return std::is_same_v<T, Bfloat16> && cpu::bf16_unit() != cpu::Bf16Unit::none;
}

Function on_bf16_unit(Setup& setup, const Matrices<Bfloat16>& m) {
  setup.note(fmt::format("computed with {}, with the packing in the time",
                         cpu::bf16_unit() == cpu::Bf16Unit::amx ? "AMX" : "AVX-512's bf16 dot products"));
  const auto scratch = setup.scratch<std::byte>(cpu::matmul_bf16_scratch());
  return [=](Call call) {
    cpu::matmul_bf16({span_of(call, m.a), span_of(call, m.b), span_of(call, m.c), m.shape},
                     span_of(call, scratch));
  };
}

template <class T>
Function cpu_tuned(Setup& setup, const Matrices<T>& m) {
  if constexpr (std::is_same_v<T, Bfloat16>) {
    if (has_cpu_unit<T>()) return on_bf16_unit(setup, m);
  }
  using Sum = std::conditional_t<is_fp64<T>, double, float>;
  const auto packed = setup.scratch<Sum>(cpu::matmul_tuned_scratch<Sum>());
  return on_cpu(setup, m, cpu::Threads::all, [=](Call call, auto a, auto b, auto c) {
    cpu::matmul_tuned<Sum>({a, b, c, m.shape}, span_of(call, packed));
  });
}

template <class T>
Function openblas(Setup& setup, const Matrices<T>& m) {
  const auto gemm = std::get<is_fp64<T> ? 1 : 0>(std::pair(&cblas_sgemm, &cblas_dgemm));
  return on_cpu(setup, m, cpu::Threads::all, [=, s = m.shape](Call, auto a, auto b, auto c) {
    gemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, s.m, s.n, s.k, 1, a.data(), s.k, b.data(), s.n, 0,
         c.data(), s.n);
  });
}

void require_tensor_cores(CodePath path) {
  if (path.architecture < kernels::tensor_architecture)
    throw Unavailable("it needs a card, and a build, for sm_80 or later");
}

template <class T>
Function gpu_tuned(Setup& setup, const Matrices<T>& m) {
  if constexpr (!std::is_same_v<T, float>) {
    const CodePath path = setup.code_path;
    require_tensor_cores(path);
    const auto scratch = setup.scratch<std::byte>(kernels::matmul_native_scratch<T>(m.shape, path));
    return [=](Call call) {
      kernels::matmul_native(call[m.a], call[m.b], call[m.c], m.shape, call[scratch], path, call.stream);
    };
  } else {
    const auto scratch = setup.scratch<std::byte>(kernels::matmul_tuned_scratch(m.shape));
    return [=](Call call) {
      kernels::matmul_tuned(call[m.a], call[m.b], call[m.c], m.shape, call[scratch], call.stream);
    };
  }
}

template <class T>
Function gpu_tensor(Setup& setup, const Matrices<T>& m) {
  if constexpr (!std::is_same_v<T, float>) {
    throw Unavailable("it is for fp32 only");
  } else {
    const CodePath path = setup.code_path;
    require_tensor_cores(path);
    const kernels::FloatSplit split = kernels::best_float_split(m.shape, path);
    if (split == kernels::FloatSplit::tf32)
      setup.note(
          "at this shape it takes three TF32 products, which can reach only half the ceiling of fp16 ones");
    const auto scratch = setup.scratch<std::byte>(kernels::matmul_tensor_scratch(m.shape, split, path));
    return [=](Call call) {
      kernels::matmul_tensor(call[m.a], call[m.b], call[m.c], m.shape, split, call[scratch], path,
                             call.stream);
    };
  }
}

template <class T>
Function cublas(Setup& setup, const Matrices<T>& m) {
  if (is_short<T> && (m.shape.n % 8 != 0 || m.shape.k % 8 != 0)) {
    setup.note(
        "called on the unpadded matrices, though it is faster on rows of a multiple of 16 bytes; gpu-tuned "
        "pads them, within its time");
  }
  std::vector<detail::Alternative>& ways = setup.prepared.alternatives;
  for (const auto& multiply : gpu::cublas_matmul<T>(setup, m.shape))
    ways.push_back({ways.empty() ? "the plain call" : "the best of cuBLASLt's candidates",
                    [=](Call call) { multiply(call[m.a], call[m.b], call[m.c]); }});
  return ways.front().call;
}

/// `kernel` is a function of the three matrices, the shape and the stream.
template <class T>
void add_rung(Case& c, const Matrices<T>& m, const char* name, auto kernel) {
  const auto set_up = [=](auto&) -> Function {
    if constexpr (std::is_same_v<T, float>) {
      return [=](Call call) { kernel(call[m.a], call[m.b], call[m.c], m.shape, call.stream); };
    } else {
      throw Unavailable("it is for fp32 only");
    }
  };
  rows::gpu(c, name, [=](Setup& setup) {
    return set_up(setup);
  }).summary(fmt::format("On the ladder: {}", rung_named(name)->idea));
}

}  // namespace

template <class T>
void add_matmul_rows(Case& c, const Matrices<T>& m) {
  rows::cpu_plain(c, [=](Setup& setup, cpu::Threads threads) {
    return on_cpu(setup, m, threads, [=](Call, auto a, auto b, auto product) {
      cpu::matmul_plain(a, b, product, m.shape, threads);
    });
  });
  VariantOptions on_cores = rows::cpu_tuned(c, [=](Setup& setup) { return cpu_tuned(setup, m); });
  if (has_cpu_unit<T>()) on_cores.arithmetic(Arithmetic::tensor);
  c.cpu("openblas", [=](Setup& setup) { return openblas(setup, m); })
      .library()
      .summary("OpenBLAS's cblas_sgemm or cblas_dgemm");

  add_rung(c, m, "gpu-uncoalesced", [](auto... all) { kernels::matmul_uncoalesced(all...); });
  rows::gpu_naive(c, {32, 8}, [=](Call call) {
    kernels::matmul_naive(call[m.a], call[m.b], call[m.c], m.shape, call.block, call.stream);
  });
  rows::gpu_tiled(c, {32, 32}, [=](Call call) {
    kernels::matmul_tiled(call[m.a], call[m.b], call[m.c], m.shape, call.block, call.stream);
  });
  add_rung(c, m, "gpu-coarsened", [](auto... all) { kernels::matmul_coarsened(all...); });
  add_rung(c, m, "gpu-register-tile", [](auto... all) { kernels::matmul_register_tile(all...); });
  add_rung(c, m, "gpu-vectorized", [](auto... all) { kernels::matmul_vectorized(all...); });
  add_rung(c, m, "gpu-double-buffered", [](auto... all) { kernels::matmul_double_buffered(all...); });
  VariantOptions tuned = rows::gpu_tuned(c, [=](Setup& setup) { return gpu_tuned(setup, m); });
  rows::gpu(c, "gpu-tensor", [=](Setup& setup) { return gpu_tensor(setup, m); })
      .arithmetic(Arithmetic::emulated_fp32)
      .summary("fp32 accuracy from three products on tensor cores");
  VariantOptions library = rows::gpu(c, "cublas", [=](Setup& setup) { return cublas(setup, m); });
  library.library().summary("cuBLAS's GEMM or, if faster, the best of cuBLASLt's candidates; without TF32");
  if (is_short<T>) {  // The other rows widen their inputs to fp32.
    tuned.arithmetic(Arithmetic::tensor);
    library.arithmetic(Arithmetic::tensor);
  }
}

template void add_matmul_rows(Case&, const Matrices<float>&);
template void add_matmul_rows(Case&, const Matrices<double>&);
template void add_matmul_rows(Case&, const Matrices<Bfloat16>&);
template void add_matmul_rows(Case&, const Matrices<Half>&);

}  // namespace photofinish
