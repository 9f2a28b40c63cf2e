// NPP's operators that have no window.
#include "app/gpu/libraries.hpp"
#include "app/gpu/npp/context.hpp"
#include "kernels/image/image.hpp"

namespace photofinish::gpu {

Runner npp_gray(ImageShape shape, Stream stream) {
  return {[shape, context = npp_context(3 * shape.samples(), stream)](const Operands& operands) {
    constexpr std::array bgr_weights{0.114F, 0.587F, 0.299F};
    check_npp(nppiColorToGray_8u_C3C1R_Ctx(input_of(operands), 3 * shape.width, output_of(operands),
                                           shape.width, size_of(shape), bgr_weights.data(), context));
  }};
}

// NPP has no call that makes the table, so our one-block kernel does.
Runner npp_equalize(ImageShape shape, Stream stream) {
  const NppStreamContext context = npp_context(shape.samples(), stream);
  std::size_t buffer_bytes = 0;
  check_npp(nppiHistogramEvenGetBufferSize_8u_C1R_Ctx(size_of(shape), levels + 1, &buffer_bytes, context));
  return {[=](const Operands& operands) {
            auto* histogram = view_as<kernels::Histogram>(operands.scratch).data();
            check_npp(nppiHistogramEven_8u_C1R_Ctx(
                input_of(operands), shape.width, size_of(shape), reinterpret_cast<Npp32s*>(histogram->counts),
                levels + 1, 0, levels, reinterpret_cast<Npp8u*>(histogram + 1), context));
            kernels::make_equalize_table(histogram, stream);
            check_npp(nppiLUTPalette_8u_C1R_Ctx(input_of(operands), shape.width, output_of(operands),
                                                shape.width, size_of(shape), histogram->table, 8, context));
          },
          sizeof(kernels::Histogram) + buffer_bytes};
}

Runner npp_resize(const Resize& resize, Stream stream) {
  const ImageShape in = resize.in;
  const ImageShape out = resize.out;
  const NppStreamContext context = npp_context(std::max(in.samples(), out.samples()), stream);
  const auto filter = in.channels == 1 ? nppiResizeSqrPixel_8u_C1R_Ctx : nppiResizeSqrPixel_8u_C3R_Ctx;
  return {[=](const Operands& operands) {
    check_npp(filter(input_of(operands), size_of(in), in.row_samples(), {0, 0, in.width, in.height},
                     output_of(operands), out.row_samples(), {0, 0, out.width, out.height},
                     1.0 * out.width / in.width, 1.0 * out.height / in.height, 0, 0, NPPI_INTER_LINEAR,
                     context));
  }};
}

}  // namespace photofinish::gpu
