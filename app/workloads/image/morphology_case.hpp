// What erode and dilate share: all but the comparison.
#pragma once

#include <opencv2/imgproc.hpp>

#include "app/workloads/image/image_case.hpp"

namespace photofinish {

inline void declare_morphology(Case& c, bool dilates) {
  const Images im = declare_images(c);
  const int window = declare_window(c, 3, 3, max_morphology_window);
  const Morphology morphology{window, dilates};
  c.tolerance(0);
  c.operations(im.for_each_sample(4.0 * window));

  rows::cpu_two_passes(
      c, im, im.shape.sample_bytes(), [=](Call call, cpu::Output between, cpu::Threads threads) {
        cpu::morphology_plain(im.in(call), between, im.out(call), im.shape, morphology, threads);
      });
  rows::cpu_tuned(c, im,
                  [=](Call call) { cpu::morphology_tuned(im.in(call), im.out(call), im.shape, morphology); });
  const cv::Mat square = cv::getStructuringElement(cv::MORPH_RECT, {window, window});
  rows::opencv(c, im, dilates ? "OpenCV's dilate" : "OpenCV's erode", [=](const cv::Mat& in, cv::Mat& out) {
    dilates ? cv::dilate(in, out, square) : cv::erode(in, out, square);
  });
  rows::gpu_plain(c, [=](Setup& setup, kernels::PlainLaunch launch) {
    require_window_tile_fits(launch, window / 2, 0, im.shape.channels, im.shape.sample_bytes());
    require_window_tile_fits(launch, 0, window / 2, im.shape.channels, im.shape.sample_bytes());
    const auto between = setup.scratch<std::uint8_t>(im.shape.batch_samples() * im.shape.sample_bytes());
    return [=](Call call) {
      kernels::morphology_plain(call[im.input], call[between], call[im.output], im.shape, morphology, launch);
    };
  });
  rows::gpu_tuned(c, [=](Call call) {
    kernels::morphology_tuned(call[im.input], call[im.output], im.shape, morphology, call.stream);
  });
  rows::npp(c, im, "NPP's 3×3 call, or its filter for the minimum or the maximum",
            [=](Setup& setup) { return im.bind(gpu::npp_morphology(setup, im.shape, morphology)); });
  accept_kernels(c, im, {{"window", window}});
}

}  // namespace photofinish
