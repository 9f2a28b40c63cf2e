// NPP's window filters. All are fastest with a replicated border.
#include "app/machine/gpu/npp/context.hpp"
#include "app/workloads/libraries.hpp"

namespace photofinish::gpu {
namespace {

ImageFunction grey_sobel(Setup& setup, ImageShape shape) {
  const NppStreamContext context = npp_context(shape.samples() * sizeof(Npp16s), setup.stream);
  const auto wide = setup.scratch<Npp16s>(shape.samples());
  return [=](const Npp8u* in, Npp8u* out, Call call) {
    Npp16s* strength = call[wide];
    check_npp(nppiGradientVectorSobelBorder_8u16s_C1R_Ctx(
        in, shape.width, size_of(shape), {0, 0}, nullptr, 0, nullptr, 0, strength, 2 * shape.width, nullptr,
        0, size_of(shape), NPP_MASK_SIZE_3_X_3, nppiNormL1, NPP_BORDER_REPLICATE, context));
    check_npp(
        nppiConvert_16s8u_C1R_Ctx(strength, 2 * shape.width, out, shape.width, size_of(shape), context));
  };
}

/// NPP's gradient of a colour image has one channel, so this takes seven calls.
ImageFunction colour_sobel(Setup& setup, ImageShape shape) {
  const auto plane = round_up<std::size_t>(shape.samples(), 128);
  const NppStreamContext context = npp_context(plane * sizeof(Npp16s), setup.stream);
  const auto planes = setup.scratch<Npp16s>(3 * plane);
  return [=](const Npp8u* in, Npp8u* out, Call call) {
    Npp16s* wide = call[planes];
    Npp16s* gx = wide + plane;
    Npp16s* gy = gx + plane;
    const NppiSize size = size_of(shape);
    const int step = shape.row_samples();
    check_npp(nppiConvert_8u16s_C3R_Ctx(in, step, wide, 2 * step, size, context));
    for (const auto& [filter, gradient] : {std::pair(&nppiFilterSobelVertBorder_16s_C3R_Ctx, gx),
                                           std::pair(&nppiFilterSobelHorizBorder_16s_C3R_Ctx, gy)}) {
      check_npp(
          filter(wide, 2 * step, size, {0, 0}, gradient, 2 * step, size, NPP_BORDER_REPLICATE, context));
      check_npp(nppiAbs_16s_C3IR_Ctx(gradient, 2 * step, size, context));
    }
    check_npp(nppiAdd_16s_C3IRSfs_Ctx(gx, 2 * step, gy, 2 * step, size, 0, context));
    check_npp(nppiConvert_16s8u_C3R_Ctx(gy, 2 * step, out, step, size, context));
  };
}

}  // namespace

// Of NPP's Gaussian filters this one is the fastest.
ImageFunction npp_blur(Setup& setup, ImageShape shape, const BlurTaps& taps, Taps padding) {
  const NppStreamContext context = npp_context(shape.samples(), setup.stream);
  std::vector<float> weights(taps.window + 2);
  for (int i = 0; i < taps.window; ++i) weights[i + 1] = static_cast<float>(taps.weight[i]) / 256;
  const auto padded = std::make_shared<DeviceBuffer<float>>(upload<float>(weights, setup.stream));
  const auto filter = shape.channels == 1 ? nppiFilterGaussAdvancedBorder_8u_C1R_Ctx
                                          : nppiFilterGaussAdvancedBorder_8u_C3R_Ctx;
  // For these rows, NPP 13.0's replicated border makes misaligned stores, which end the context.
  const bool would_fault = shape.channels == 3 && taps.window == 3 && shape.row_samples() % 8 == 4;
  const int zeros = padding == Taps::padded ? 1 : 0;
  return [=](const Npp8u* in, Npp8u* out, Call) {
    check_npp(filter(in, shape.row_samples(), size_of(shape), {0, 0}, out, shape.row_samples(),
                     size_of(shape), taps.window + 2 * zeros, padded->data() + 1 - zeros,
                     would_fault ? NPP_BORDER_MIRROR : NPP_BORDER_REPLICATE, context));
  };
}

ImageFunction npp_convolve(Setup& setup, ImageShape shape, const ConvolveTaps& taps) {
  const NppStreamContext context = npp_context(shape.samples(), setup.stream);
  const int window = taps.window;
  std::vector<float> reversed;  // NPP convolves, where OpenCV correlates.
  for (int i = window * window - 1; i >= 0; --i) reversed.push_back(taps.weight[i / window][i % window]);
  const auto weights = std::make_shared<DeviceBuffer<float>>(upload<float>(reversed, setup.stream));
  const auto filter = shape.channels == 1 ? nppiFilterBorder32f_8u_C1R_Ctx : nppiFilterBorder32f_8u_C3R_Ctx;
  return [=](const Npp8u* in, Npp8u* out, Call) {
    check_npp(filter(in, shape.row_samples(), size_of(shape), {0, 0}, out, shape.row_samples(),
                     size_of(shape), weights->data(), {window, window}, {window / 2, window / 2},
                     NPP_BORDER_REPLICATE, context));
  };
}

ImageFunction npp_sobel(Setup& setup, ImageShape shape) {
  return shape.channels == 1 ? grey_sobel(setup, shape) : colour_sobel(setup, shape);
}

ImageFunction npp_median(Setup& setup, ImageShape shape, int window) {
  const NppStreamContext context = npp_context(shape.samples(), setup.stream);
  const bool grey = shape.channels == 1;
  Npp32u scratch_bytes = 0;
  check_npp((grey ? nppiFilterMedianBorderGetBufferSize_8u_C1R_Ctx
                  : nppiFilterMedianBorderGetBufferSize_8u_C3R_Ctx)(
      size_of(shape), {window, window}, &scratch_bytes, NPP_BORDER_REPLICATE, context));
  const auto filter = grey ? nppiFilterMedianBorder_8u_C1R_Ctx : nppiFilterMedianBorder_8u_C3R_Ctx;
  const auto buffer = setup.scratch<Npp8u>(scratch_bytes);
  return [=](const Npp8u* in, Npp8u* out, Call call) {
    check_npp(filter(in, shape.row_samples(), size_of(shape), {0, 0}, out, shape.row_samples(),
                     size_of(shape), {window, window}, {window / 2, window / 2}, call[buffer],
                     NPP_BORDER_REPLICATE, context));
  };
}

}  // namespace photofinish::gpu
