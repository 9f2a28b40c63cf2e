// NPP's operators that have no window.
#include "app/machine/gpu/npp/context.hpp"
#include "app/workloads/libraries.hpp"
#include "kernels/image/image.hpp"

namespace photofinish::gpu {
namespace {

/// The type in which NPP gives a buffer's size: an int before CUDA 12.3, and then a size_t.
template <class Size>
Size zero_size(NppStatus (*)(NppiSize, int, Size*, NppStreamContext)) {
  return 0;
}

}  // namespace

ImageFunction npp_gray(Setup& setup, ImageShape shape) {
  const NppStreamContext context = npp_context(3 * shape.samples(), setup.stream);
  return [=](const Npp8u* in, Npp8u* out, Call) {
    constexpr std::array bgr_weights{0.114F, 0.587F, 0.299F};
    check_npp(nppiColorToGray_8u_C3C1R_Ctx(in, 3 * shape.width, out, shape.width, size_of(shape),
                                           bgr_weights.data(), context));
  };
}

// NPP has no call that makes the table, so our one-block kernel does.
ImageFunction npp_equalize(Setup& setup, ImageShape shape) {
  const NppStreamContext context = npp_context(shape.samples(), setup.stream);
  auto buffer_bytes = zero_size(nppiHistogramEvenGetBufferSize_8u_C1R_Ctx);
  check_npp(nppiHistogramEvenGetBufferSize_8u_C1R_Ctx(size_of(shape), levels + 1, &buffer_bytes, context));
  const auto histogram = setup.scratch<kernels::Histogram>(1);
  const auto buffer = setup.scratch<Npp8u>(buffer_bytes);
  return [=](const Npp8u* in, Npp8u* out, Call call) {
    check_npp(nppiHistogramEven_8u_C1R_Ctx(in, shape.width, size_of(shape),
                                           reinterpret_cast<Npp32s*>(call[histogram]->counts), levels + 1, 0,
                                           levels, call[buffer], context));
    kernels::make_equalize_table(call[histogram], call.stream);
    check_npp(nppiLUTPalette_8u_C1R_Ctx(in, shape.width, out, shape.width, size_of(shape),
                                        call[histogram]->table, 8, context));
  };
}

ImageFunction npp_resize(Setup& setup, const Resize& resize) {
  const ImageShape from = resize.in;
  const ImageShape to = resize.out;
  const NppStreamContext context = npp_context(std::max(from.samples(), to.samples()), setup.stream);
  const auto filter = from.channels == 1 ? nppiResizeSqrPixel_8u_C1R_Ctx : nppiResizeSqrPixel_8u_C3R_Ctx;
  return [=](const Npp8u* in, Npp8u* out, Call) {
    check_npp(filter(in, size_of(from), from.row_samples(), {0, 0, from.width, from.height}, out,
                     to.row_samples(), {0, 0, to.width, to.height}, 1.0 * to.width / from.width,
                     1.0 * to.height / from.height, 0, 0, NPPI_INTER_LINEAR, context));
  };
}

}  // namespace photofinish::gpu
