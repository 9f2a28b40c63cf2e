// C = A · B, on matrices of uniform random numbers between -1 and 1.
#include "cpu/matmul/matmul.hpp"

#include <cblas.h>
#include <fmt/format.h>

#include "app/gpu/libraries.hpp"
#include "app/workloads/matrix/matrices.hpp"
#include "app/workloads/matrix/product_check.hpp"
#include "app/workloads/table.hpp"
#include "app/workloads/workload.hpp"
#include "kernels/matmul/matmul.hpp"

namespace photofinish {
namespace {

struct Problem : Setting {
  MatmulShape shape;

  void halve() { halve_largest({&shape.m, &shape.n, &shape.k}); }
};

struct Matrices {
  Matrices(const Operands& operands)  // Implicit, so that a lambda that takes these is a Call.
      : a(view_as<const float>(operands.inputs[0])),
        b(view_as<const float>(operands.inputs[1])),
        c(view_as<float>(operands.output)),
        scratch(view_as<float>(operands.scratch)) {}

  std::span<const float> a, b;
  std::span<float> c, scratch;
};

Table<Problem> table() {
  return {
      {row::cpu_serial(),
       [](const Problem& p) -> Runner {
         return {[=](Matrices m) { cpu::matmul_plain(m.a, m.b, m.c, p.shape, cpu::Threads::one); }};
       }},
      {row::cpu_openmp(),
       [](const Problem& p) -> Runner {
         return {[=](Matrices m) { cpu::matmul_plain(m.a, m.b, m.c, p.shape, cpu::Threads::all); }};
       }},
      {row::cpu_tuned(),
       [](const Problem& p) -> Runner {
         return {[=](Matrices m) { cpu::matmul_tuned(m.a, m.b, m.c, p.shape, m.scratch); },
                 cpu::matmul_tuned_scratch() * sizeof(float)};
       }},
      {row::library("openblas", Processor::cpu, "OpenBLAS's cblas_sgemm"),
       [](const Problem& p) -> Runner {
         return {[s = p.shape](Matrices m) {
           cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, s.m, s.n, s.k, 1, m.a.data(), s.k,
                       m.b.data(), s.n, 0, m.c.data(), s.n);
         }};
       }},
      {row::gpu_naive(), with_cuda([](const Problem& p) -> Runner {
         return {[=](Matrices m) {
           kernels::matmul_naive(m.a.data(), m.b.data(), m.c.data(), p.shape, p.block, p.stream);
         }};
       })},
      {row::gpu_tiled({32, 32}), with_cuda([](const Problem& p) -> Runner {
         return {[=](Matrices m) {
           kernels::matmul_tiled(m.a.data(), m.b.data(), m.c.data(), p.shape, p.block, p.stream);
         }};
       })},
      {row::gpu_tuned(), with_cuda([](const Problem& p) -> Runner {
         return {[=](Matrices m) {
           kernels::matmul_tuned(m.a.data(), m.b.data(), m.c.data(), p.shape, p.stream);
         }};
       })},
      {row::library("cublas", Processor::gpu, "cuBLAS's cublasSgemm, without TF32"),
       with_cuda([](const Problem& p) { return gpu::cublas_matmul(p.shape, p.stream); })},
  };
}

struct Data {
  Data(MatmulShape shape, std::uint64_t seed)
      : a(random_matrix(shape.m, shape.k, seed, 0)),
        b(random_matrix(shape.k, shape.n, seed, 1)),
        check(a, b, shape) {}

  std::vector<float> a, b;
  ProductCheck check;
};

LoadedCase load(MatmulShape shape, std::uint64_t seed, double bytes) {
  const auto data = std::make_shared<const Data>(shape, seed);
  const double flops = shape.flops();
  return {
      .job = {.inputs = {std::as_bytes(std::span(data->a)), std::as_bytes(std::span(data->b))},
              .output_bytes = sizeof(float) * shape.m * shape.n,
              .work = {flops, bytes},
              .operations = flops,
              .poison =
                  [](Bytes output) { std::ranges::fill(output, std::byte{0xff}); },  // NaN, at any width.
              .judge = [data](ConstBytes output) { return data->check.judge(view_as<const float>(output)); },
              .variants = variants_of(table(), Problem{{}, shape})},
      .save_inputs =
          [=](const std::filesystem::path& folder) {
            save_npy(folder / "a.npy", data->a, shape.m, shape.k);
            save_npy(folder / "b.npy", data->b, shape.k, shape.n);
          },
      .save_output =
          [=](const std::filesystem::path& path, ConstBytes output) {
            save_npy(path.string() + ".npy", view_as<const float>(output), shape.m, shape.n);
          }};
}

Case plan(const Request& request) {
  const Size size = request.size.value_or(Size{1024, 1024, 1024});
  const MatmulShape shape{size[0], size[1], size[2]};
  const double bytes =
      sizeof(float) * (1.0 * shape.m * shape.k + 1.0 * shape.k * shape.n + 1.0 * shape.m * shape.n);
  return {.params = {.size = fmt::format("{}x{}x{}", shape.m, shape.n, shape.k), .precision = "fp32"},
          .footprint = {.operands = bytes, .reference = ProductCheck::bytes_needed(shape)},
          .load = [=, seed = request.seed] { return load(shape, seed, bytes); }};
}

}  // namespace

Workload matmul_workload() {
  return {.name = "matmul",
          .summary = "Matrix product C = A · B; 1024x1024x1024 by default",
          .dimensions = 3,
          .options = {"--precision"},
          .variants = infos_of(table()),
          .plan = plan};
}

}  // namespace photofinish
