// NPP's window filters. All are fastest with a replicated border.
#include "app/gpu/libraries.hpp"
#include "app/gpu/npp/context.hpp"

namespace photofinish::gpu {
namespace {

Runner grey_sobel(ImageShape shape, Stream stream) {
  const std::size_t wide_bytes = shape.samples() * sizeof(Npp16s);
  return {[shape, context = npp_context(wide_bytes, stream)](const Operands& operands) {
            Npp16s* strength = view_as<Npp16s>(operands.scratch).data();
            check_npp(nppiGradientVectorSobelBorder_8u16s_C1R_Ctx(
                input_of(operands), shape.width, size_of(shape), {0, 0}, nullptr, 0, nullptr, 0, strength,
                2 * shape.width, nullptr, 0, size_of(shape), NPP_MASK_SIZE_3_X_3, nppiNormL1,
                NPP_BORDER_REPLICATE, context));
            check_npp(nppiConvert_16s8u_C1R_Ctx(strength, 2 * shape.width, output_of(operands), shape.width,
                                                size_of(shape), context));
          },
          wide_bytes};
}

/// NPP's gradient of a colour image has one channel, so this takes seven calls.
Runner colour_sobel(ImageShape shape, Stream stream) {
  const auto plane = round_up<std::size_t>(shape.samples(), 128);
  return {[=, context = npp_context(plane * sizeof(Npp16s), stream)](const Operands& operands) {
            Npp16s* wide = view_as<Npp16s>(operands.scratch).data();
            Npp16s* gx = wide + plane;
            Npp16s* gy = gx + plane;
            const NppiSize size = size_of(shape);
            const int step = shape.row_samples();
            check_npp(nppiConvert_8u16s_C3R_Ctx(input_of(operands), step, wide, 2 * step, size, context));
            for (const auto& [filter, gradient] : {std::pair(&nppiFilterSobelVertBorder_16s_C3R_Ctx, gx),
                                                   std::pair(&nppiFilterSobelHorizBorder_16s_C3R_Ctx, gy)}) {
              check_npp(filter(wide, 2 * step, size, {0, 0}, gradient, 2 * step, size, NPP_BORDER_REPLICATE,
                               context));
              check_npp(nppiAbs_16s_C3IR_Ctx(gradient, 2 * step, size, context));
            }
            check_npp(nppiAdd_16s_C3IRSfs_Ctx(gx, 2 * step, gy, 2 * step, size, 0, context));
            check_npp(nppiConvert_16s8u_C3R_Ctx(gy, 2 * step, output_of(operands), step, size, context));
          },
          3 * plane * sizeof(Npp16s)};
}

}  // namespace

// Of NPP's Gaussian filters this one is the fastest.
Runner npp_blur(ImageShape shape, const BlurTaps& taps, Stream stream) {
  const NppStreamContext context = npp_context(shape.samples(), stream);
  std::vector<float> weights(taps.window + 2);
  for (int i = 0; i < taps.window; ++i) weights[i + 1] = static_cast<float>(taps.weight[i]) / 256;
  const auto padded = std::make_shared<DeviceBuffer<float>>(upload<float>(weights, stream));
  const auto filter = shape.channels == 1 ? nppiFilterGaussAdvancedBorder_8u_C1R_Ctx
                                          : nppiFilterGaussAdvancedBorder_8u_C3R_Ctx;
  // For these rows, NPP 13.0's replicated border makes misaligned stores, which end the context.
  const bool would_fault = shape.channels == 3 && taps.window == 3 && shape.row_samples() % 8 == 4;
  const auto with_zeros = [&](int zeros) -> Call {
    return [=](const Operands& operands) {
      check_npp(filter(input_of(operands), shape.row_samples(), size_of(shape), {0, 0}, output_of(operands),
                       shape.row_samples(), size_of(shape), taps.window + 2 * zeros,
                       padded->data() + 1 - zeros, would_fault ? NPP_BORDER_MIRROR : NPP_BORDER_REPLICATE,
                       context));
    };
  };
  // With five grey taps, NPP 13.0 gets every fourth row wrong. Seven, with a zero at each end, are right.
  return {.call = with_zeros(0), .second_choice = with_zeros(1)};
}

Runner npp_convolve(ImageShape shape, const ConvolveTaps& taps, Stream stream) {
  const NppStreamContext context = npp_context(shape.samples(), stream);
  const int window = taps.window;
  std::vector<float> reversed;  // NPP convolves, where OpenCV correlates.
  for (int i = window * window - 1; i >= 0; --i) reversed.push_back(taps.weight[i / window][i % window]);
  const auto weights = std::make_shared<DeviceBuffer<float>>(upload<float>(reversed, stream));
  const auto filter = shape.channels == 1 ? nppiFilterBorder32f_8u_C1R_Ctx : nppiFilterBorder32f_8u_C3R_Ctx;
  return {[=](const Operands& operands) {
    check_npp(filter(input_of(operands), shape.row_samples(), size_of(shape), {0, 0}, output_of(operands),
                     shape.row_samples(), size_of(shape), weights->data(), {window, window},
                     {window / 2, window / 2}, NPP_BORDER_REPLICATE, context));
  }};
}

Runner npp_sobel(ImageShape shape, Stream stream) {
  return shape.channels == 1 ? grey_sobel(shape, stream) : colour_sobel(shape, stream);
}

Runner npp_median(ImageShape shape, int window, Stream stream) {
  const NppStreamContext context = npp_context(shape.samples(), stream);
  const bool grey = shape.channels == 1;
  Npp32u scratch_bytes = 0;
  check_npp((grey ? nppiFilterMedianBorderGetBufferSize_8u_C1R_Ctx
                  : nppiFilterMedianBorderGetBufferSize_8u_C3R_Ctx)(
      size_of(shape), {window, window}, &scratch_bytes, NPP_BORDER_REPLICATE, context));
  const auto filter = grey ? nppiFilterMedianBorder_8u_C1R_Ctx : nppiFilterMedianBorder_8u_C3R_Ctx;
  return {
      [=](const Operands& operands) {
        check_npp(filter(input_of(operands), shape.row_samples(), size_of(shape), {0, 0}, output_of(operands),
                         shape.row_samples(), size_of(shape), {window, window}, {window / 2, window / 2},
                         view_as<Npp8u>(operands.scratch).data(), NPP_BORDER_REPLICATE, context));
      },
      scratch_bytes};
}

}  // namespace photofinish::gpu
