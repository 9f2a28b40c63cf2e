// NPP's operators that move pixels.
#include "app/workloads/gpu/npp/each_form.hpp"
#include "app/workloads/libraries.hpp"

namespace photofinish::gpu {
namespace {

std::ptrdiff_t offset_of(Rectangle area, ImageShape shape) {
  return row_start(area.top, shape.row_bytes()) + row_start(area.left, shape.channels * shape.sample_bytes());
}

/// The output's rows lie `pitch` bytes apart.
void resize_into(const Npp8u* in, Npp8u* out, int pitch, const Resize& resize,
                 const NppStreamContext& context) {
  const ImageShape from = resize.in;
  const ImageShape to = resize.out;
  NPP_EACH_FORM(from, nppiResizeSqrPixel, Samples{in}, size_of(from), from.row_bytes(),
                NppiRect{0, 0, from.width, from.height}, Samples{out}, pitch,
                NppiRect{0, 0, to.width, to.height}, 1.0 * to.width / from.width,
                1.0 * to.height / from.height, 0, 0, NPPI_INTER_LINEAR, context);
}

}  // namespace

ImageFunction npp_resize(Setup& setup, const Resize& resize) {
  const NppStreamContext context = npp_context(std::max(resize.in.bytes(), resize.out.bytes()), setup.stream);
  return [=](const Npp8u* in, Npp8u* out, Call) {
    resize_into(in, out, resize.out.row_bytes(), resize, context);
  };
}

ImageFunction npp_letterbox(Setup& setup, const Resize& resize, ImageShape out, Rectangle area, double grey) {
  const NppStreamContext context = npp_context(std::max(resize.in.bytes(), out.bytes()), setup.stream);
  return [=](const Npp8u* in, Npp8u* canvas, Call) {
    const auto fill = [&]<class T>(NppStatus (*set)(T, T*, int, NppiSize, NppStreamContext)) {
      check_npp(set(static_cast<T>(grey), Samples{canvas}, out.row_bytes(), {out.row_samples(), out.height},
                    context));
    };
    if (out.depth == Depth::u8) fill(nppiSet_8u_C1R_Ctx);
    if (out.depth == Depth::u16) fill(nppiSet_16u_C1R_Ctx);
    if (out.depth == Depth::f32) fill(nppiSet_32f_C1R_Ctx);
    resize_into(in, canvas + offset_of(area, out), out.row_bytes(), resize, context);
  };
}

ImageFunction npp_crop(Setup& setup, ImageShape shape, Rectangle area) {
  const NppStreamContext context = npp_context(shape.bytes(), setup.stream);
  const ImageShape to = shape.with_size(area.width, area.height);
  return [=](const Npp8u* in, Npp8u* out, Call) {
    NPP_EACH_FORM(shape, nppiCopy, Samples{in + offset_of(area, shape)}, shape.row_bytes(), Samples{out},
                  to.row_bytes(), size_of(to), context);
  };
}

}  // namespace photofinish::gpu
