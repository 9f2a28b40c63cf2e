// Symptom: A simple kernel takes a millisecond, or copying four bytes back takes hundreds of microseconds.
//
// Why: A blocking copy waits for the kernels before it, and then copies. One timer around both bills the copy
// to the kernel. A timer around the copy alone bills the kernel to the copy. Wait for the kernel first, and
// time each by itself.
#include "app/pitfalls/gpu/bench.hpp"

namespace photofinish::pitfalls {
namespace {

constexpr auto default_stream = nullptr;  // cudaMemcpy waits for this one.

Estimate copy_after_product_ns(bool wait_first) {
  const Product product(1000);
  float value = 0;
  return sample([&] {
    product.launch(default_stream);
    if (wait_first) gpu::finish(default_stream);
    return wall_time_ns(
        [&] { check(cudaMemcpy(&value, product.c.data(), sizeof value, cudaMemcpyDeviceToHost)); });
  });
}

}  // namespace

Findings memcpy_as_sync(OpenMachine& /*machine*/) {
  constexpr int rows = 1 << 18;
  const RowScaling kernel(rows);
  std::vector<float> host(kernel.scaled.size());
  const std::size_t bytes = kernel.scaled.span().size_bytes();
  const Estimate wrong = sample([&] {
    // [wrong]
    const double start = wall_ns();
    kernel.launch(rows, default_stream);
    check(cudaMemcpy(host.data(), kernel.scaled.data(), bytes, cudaMemcpyDeviceToHost));
    return wall_ns() - start;
    // [end]
  });
  const Estimate right = sample([&] {
    // [right]
    const double start = wall_ns();
    kernel.launch(rows, default_stream);
    check(cudaStreamSynchronize(default_stream));
    const double kernel_ns = wall_ns() - start;
    check(cudaMemcpy(host.data(), kernel.scaled.data(), bytes, cudaMemcpyDeviceToHost));
    // [end]
    return kernel_ns;
  });
  const Measurement billed =
      measured("4 bytes copied straight after a product", copy_after_product_ns(false));
  const Measurement alone = measured("4 bytes copied after waiting", copy_after_product_ns(true));
  return {.wrong = measured("scaling 17 MB, until it is copied back", wrong),
          .right = measured("the kernel alone", right),
          .details = {billed, alone},
          .gaps = {{billed, alone, 3}}};
}

}  // namespace photofinish::pitfalls
