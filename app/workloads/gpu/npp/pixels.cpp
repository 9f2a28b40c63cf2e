// NPP's operators that have no window.
#include "app/workloads/gpu/npp/each_form.hpp"
#include "app/workloads/libraries.hpp"
#include "kernels/image/image.hpp"

namespace photofinish::gpu {
namespace {

/// The type in which NPP gives a buffer's size: an int before CUDA 12.3, and then a size_t.
template <class Size>
Size zero_size(NppStatus (*)(NppiSize, int, Size*, NppStreamContext)) {
  return 0;
}

/// A batch stacked into one image can be too tall for NPP's grid, which is at most 65,535 blocks of 8 rows.
/// `call` takes a band's input, output and shape.
ImageFunction in_bands(ImageShape shape, int input_row_bytes, const auto& call) {
  return [=](const Npp8u* in, Npp8u* out, Call) {
    constexpr int most_rows = 65535 * 8;
    for (int top = 0; top < shape.height; top += most_rows)
      call(in + row_start(top, input_row_bytes), out + row_start(top, shape.row_bytes()),
           shape.with_size(shape.width, std::min(most_rows, shape.height - top)));
  };
}

}  // namespace

ImageFunction npp_gray(Setup& setup, ImageShape shape) {
  const NppStreamContext context = npp_context(3 * shape.bytes(), setup.stream);
  return in_bands(shape, 3 * shape.row_bytes(), [=](const Npp8u* in, Npp8u* out, ImageShape band) {
    constexpr std::array bgr_weights{0.114F, 0.587F, 0.299F};
    NPP_EACH_DEPTH(band, nppiColorToGray, C3C1R, Samples{in}, 3 * band.row_bytes(), Samples{out},
                   band.row_bytes(), size_of(band), bgr_weights.data(), context);
  });
}

ImageFunction npp_threshold(Setup& setup, ImageShape shape, double level) {
  const NppStreamContext context = npp_context(shape.bytes(), setup.stream);
  const int step = shape.row_bytes();
  return in_bands(shape, step, [=](const Npp8u* in, Npp8u* out, ImageShape band) {
    const NppiSize size{band.row_samples(), band.height};
    if (shape.depth == Depth::u8) {
      check_npp(nppiCompareC_8u_C1R_Ctx(in, step, static_cast<Npp8u>(level), out, step, size, NPP_CMP_GREATER,
                                        context));
    } else if (const auto whole = static_cast<Npp16u>(std::clamp(level, 0.0, 65534.0));
               shape.depth == Depth::u16) {
      check_npp(nppiThreshold_LTValGTVal_16u_C1R_Ctx(Samples{in}, step, Samples{out}, step, size, whole + 1,
                                                     0, whole, 65535, context));
    } else {
      const auto real = static_cast<float>(level);
      check_npp(nppiThreshold_LTValGTVal_32f_C1R_Ctx(Samples{in}, step, Samples{out}, step, size,
                                                     std::nextafter(real, INFINITY), 0, real, 1, context));
    }
  });
}

/// To floats, to planes, and then a product and a sum for each, and at last to halves.
ImageFunction npp_normalize(Setup& setup, ImageShape shape, const Normalization& normalization,
                            bool to_halves) {
  const NppStreamContext context = npp_context(shape.samples() * sizeof(float), setup.stream);
  const bool colour = shape.channels == 3;
  const auto wide = setup.scratch<float>(colour ? shape.samples() : 0);
  const auto unrounded = setup.scratch<float>(to_halves ? shape.samples() : 0);
  return [=](const Npp8u* in, Npp8u* out, Call call) {
    const int step = 4 * shape.width;
    const std::ptrdiff_t pixels = row_start(shape.height, shape.width);
    const NppiSize samples{shape.row_samples(), shape.height};
    auto* const first = to_halves ? call[unrounded] : samples_of<float>(out);
    float* const converted = colour ? call[wide] : first;
    if (shape.depth == Depth::u8)
      check_npp(nppiConvert_8u32f_C1R_Ctx(in, shape.row_bytes(), converted, shape.channels * step, samples,
                                          context));
    if (shape.depth == Depth::u16)
      check_npp(nppiConvert_16u32f_C1R_Ctx(Samples{in}, shape.row_bytes(), converted, shape.channels * step,
                                           samples, context));
    const float* floats = shape.depth == Depth::f32 ? samples_of<float>(in) : converted;
    if (colour) {
      const std::array planes{first, first + pixels, first + 2 * pixels};
      check_npp(nppiCopy_32f_C3P3R_Ctx(floats, 3 * step, planes.data(), step, size_of(shape), context));
    }
    for (int channel = 0; channel < shape.channels; ++channel) {
      float* const plane = first + channel * pixels;
      check_npp(nppiMulC_32f_C1R_Ctx(colour ? plane : floats, step, normalization.scale[channel], plane, step,
                                     size_of(shape), context));
      if (normalization.shift[channel] != 0)
        check_npp(nppiAddC_32f_C1IR_Ctx(normalization.shift[channel], plane, step, size_of(shape), context));
    }
    if (to_halves)
      check_npp(nppiConvert_32f16f_C1R_Ctx(first, step, Samples{out}, step / 2,
                                           {shape.width, shape.channels * shape.height}, NPP_RND_NEAR,
                                           context));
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

ImageFunction npp_rgb(Setup& setup, ImageShape shape) {
  const NppStreamContext context = npp_context(shape.bytes(), setup.stream);
  return in_bands(shape, shape.row_bytes(), [=](const Npp8u* in, Npp8u* out, ImageShape band) {
    constexpr std::array order{2, 1, 0};
    NPP_EACH_DEPTH(band, nppiSwapChannels, C3R, Samples{in}, band.row_bytes(), Samples{out}, band.row_bytes(),
                   size_of(band), order.data(), context);
  });
}

// NPP's own conversion is for full-range YUV, so it gets OpenCV's matrix. The last column is added first, to
// Y, U and V.
ImageFunction npp_nv12(Setup& setup, ImageShape shape, [[maybe_unused]] bool clamps_luma) {
  [[maybe_unused]] const NppStreamContext context = npp_context(shape.bytes(), setup.stream);
#if NPP_VER_MAJOR * 100 + NPP_VER_MINOR < 1203
  throw Unavailable("this NPP converts NV12 with no matrix of ours");
#else
  const auto clamped = setup.scratch<Npp8u>(clamps_luma ? row_start(shape.height, shape.width) : 0);
  return [=](const Npp8u* in, Npp8u* out, Call call) {
    constexpr float unit = 1.0F / (1 << nv12_bits);
    // NOLINTNEXTLINE(*-avoid-c-arrays): NPP takes one
    constexpr Npp32f twist[3][4]{{unit * nv12_luma, unit * nv12_blue_u, 0, -nv12_black},
                                 {unit * nv12_luma, unit * nv12_green_u, unit * nv12_green_v, -128},
                                 {unit * nv12_luma, 0, unit * nv12_red_v, -128}};
    if (clamps_luma)
      check_npp(nppiThreshold_LT_8u_C1R_Ctx(in, shape.width, call[clamped], shape.width, size_of(shape),
                                            nv12_black, context));
    const std::array<const Npp8u*, 2> planes{clamps_luma ? call[clamped] : in, nv12_chroma_row(in, shape, 0)};
    std::array steps{shape.width, shape.width};
    check_npp(nppiNV12ToRGB_8u_ColorTwist32f_P2C3R_Ctx(planes.data(), steps.data(), out, shape.row_bytes(),
                                                       size_of(shape), twist, context));
  };
#endif
}

}  // namespace photofinish::gpu
