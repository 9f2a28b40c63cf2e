// A matrix with its rows and columns swapped. Either the reads or the writes run against the grain of memory.
#include "app/workloads/libraries.hpp"
#include "app/workloads/rows.hpp"
#include "cpu/arrays/arrays.hpp"
#include "kernels/arrays/arrays.hpp"

namespace photofinish {

void transpose_workload(Case& c) {
  c.summary("The transpose of a matrix of floats, whose size is columns x rows; 4096x4096 by default");
  const std::array size = c.size(4096, 4096);
  const int columns = size[0];
  const int rows = size[1];
  const auto in = c.input<float>("in", {rows, columns});
  const auto out = c.output<float>("out", {columns, rows});
  if (in.size() >= std::size_t{1} << 31) c.too_large("a matrix must have fewer than 2^31 elements");
  c.operations(4.0 * rows * columns);
  c.tolerance(0);
  c.answer([=](Call call) {
    for (std::size_t i = 0; i < out.size(); ++i) call[out][i] = call[in][i % rows * columns + i / rows];
  });

  rows::cpu_plain(c, [=](Call call, cpu::Threads threads) {
    cpu::transpose_plain(call[in], call[out], rows, columns, threads);
  });
  rows::cpu_tuned(c, [=](Call call) { cpu::transpose_tuned(call[in], call[out], rows, columns); });
  rows::gpu_naive(c, {32, 8}, [=](Call call) {
    kernels::transpose_naive(call[in], call[out], rows, columns, call.block, call.stream);
  });
  rows::gpu_tiled(c, {32, 32}, [=](Call call) {
    kernels::transpose_tiled(call[in], call[out], rows, columns, call.block, call.stream);
  });
  rows::gpu_tuned(
      c, [=](Call call) { kernels::transpose_tuned(call[in], call[out], rows, columns, call.stream); });
  const auto cublas = [=](Setup& setup) {
    return [=, transpose = gpu::cublas_transpose(setup, rows, columns)](Call call) {
      transpose(call[in], call[out]);
    };
  };
  rows::gpu(c, "cublas", cublas).library().summary("cuBLAS's cublasSgeam");
  c.kernel_parameters({in, out, {"rows", rows}, {"columns", columns}});
}

}  // namespace photofinish
