// Symptom: The kernel is many times faster than the CPU, and the program hardly gains.
//
// Why: The data has to cross to the card and back, over a link that is far slower than the card's memory. For
// a light operation that takes longer than the kernel. Quote the speedup with transfers, and keep the data on
// the card for as many steps as possible.
#include "app/pitfalls/gpu/bench.hpp"
#include "app/support/random.hpp"
#include "build.hpp"
#include "cpu/image/image.hpp"
#include "kernels/image/image.hpp"
#include "operators/edges.hpp"
#include "photofinish/errors.hpp"

namespace photofinish::pitfalls {

Findings ignored_transfers(OpenMachine& machine) {
  const Bench bench(machine);
  cudaStream_t stream = bench.stream;
  constexpr ImageShape shape{3840, 2160, 1};
  const BlurTaps taps = edges_taps;  // A Gaussian with a window of 5.
  const gpu::PinnedBuffer<std::uint8_t> image(shape.samples());
  const gpu::PinnedBuffer<std::uint8_t> result(shape.samples());
  fill_with_random_bits(std::as_writable_bytes(image.span()), seed);
  const auto in = gpu::upload<std::uint8_t>(image.span(), stream);
  const DeviceBuffer<std::uint8_t> out(in.size());
  const auto host_ns = [&](const std::function<void()>& work) {
    return sample([&] { return wall_time_ns(work); });
  };

  const Estimate kernel = host_ns([&] {
    // [wrong]
    kernels::blur_tuned(in.data(), out.data(), shape, taps, stream);
    gpu::finish(stream);
    // [end]
  });
  const Estimate round_trip = host_ns([&] {
    // [right]
    gpu::copy_async(std::as_bytes(image.span()), in.data(), stream);
    kernels::blur_tuned(in.data(), out.data(), shape, taps, stream);
    gpu::copy_async(std::as_bytes(out.span()), result.data(), stream);
    gpu::finish(stream);
    // [end]
  });
  const Estimate on_cpu = host_ns([&] {
    if constexpr (build::has_highway) return cpu::blur_tuned(image.span(), result.span(), shape, taps);
    throw Unavailable("needs cpu-tuned, and so a build with Highway");
  });
  return {measured("4K blur, the kernel's speedup", ratio_of(on_cpu, kernel), "×"),
          measured("the speedup with transfers", ratio_of(on_cpu, round_trip), "×"),
          {measured("cpu-tuned", on_cpu), measured("kernel", kernel),
           measured("upload, kernel and download", round_trip)}};
}

}  // namespace photofinish::pitfalls
