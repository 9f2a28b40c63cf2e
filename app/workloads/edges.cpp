// The pipeline gray → blur 5 → sobel: fused in the tuned variants, and stage by stage in the others.
#include "operators/edges.hpp"
#include "app/workloads/image/image_case.hpp"
#include "app/workloads/image/opencv_sobel.hpp"

namespace photofinish {

namespace {

/// The images between the stages, for so many frames.
struct Between {
  Between(Setup& setup, ImageShape shape, int frames)
      : grey(setup.scratch<std::uint8_t>(frames * shape.bytes())),
        blurred(setup.scratch<std::uint8_t>(frames * shape.bytes())),
        passes(setup.scratch<std::uint8_t>(frames * shape.samples() * blur_between_bytes(shape))) {}

  Scratch<std::uint8_t> grey, blurred, passes;
};

}  // namespace

void edges_workload(Case& c) {
  c.summary("The pipeline gray → blur 5 → sobel; at 8 bits, the tuned variants fuse it into one pass");
  const Images im = declare_images(c, {"3"}, grey_shape);
  const ImageShape shape = im.out_shape;
  const bool is_fused = shape.depth == Depth::u8;
  allow_rounding(c, im, 16);
  c.operations(im.for_each_sample(14));
  c.extra_memory(im.for_each_sample(2 + 4.0 * shape.sample_bytes()), im.for_each_sample(6));

  rows::cpu_plain(c, im, [=](Setup& setup, cpu::Threads threads) {
    return [=, between = Between(setup, shape, 1)](Call call) {
      const cpu::Output grey = span_of(call, between.grey);
      const cpu::Output blurred = span_of(call, between.blurred);
      cpu::gray_plain(im.in(call), grey, shape, threads);
      cpu::blur_plain(grey, span_of(call, between.passes), blurred, shape, edges_taps, threads);
      cpu::sobel_plain(blurred, im.out(call), shape, threads);
    };
  });
  rows::cpu_tuned(c, im, [=](Setup& setup) {
    return [=, between = Between(setup, shape, is_fused ? 0 : 1)](Call call) {
      if (is_fused) return cpu::edges_tuned(im.in(call), im.out(call), shape);
      cpu::gray_tuned(im.in(call), span_of(call, between.grey), shape);
      cpu::blur_tuned(span_of(call, between.grey), span_of(call, between.blurred), shape, edges_taps);
      cpu::sobel_tuned(span_of(call, between.blurred), im.out(call), shape);
    };
  });
  const auto opencv = [first = cv::Mat(), second = cv::Mat(), sobel = OpenCvSobel()](const cv::Mat& in,
                                                                                     cv::Mat& out) mutable {
    cv::cvtColor(in, first, cv::COLOR_BGR2GRAY);
    cv::GaussianBlur(first, second, {edges_taps.window, edges_taps.window}, 0);
    sobel(second, out);
  };
  rows::opencv(c, im, "OpenCV's calls for gray, blur and sobel", opencv, edges_taps.window);
  rows::gpu_plain(c, [=](Setup& setup, kernels::PlainLaunch launch) {
    return [=, between = Between(setup, shape, shape.frames)](Call call) {
      kernels::gray_naive(call[im.input], call[between.grey], shape, launch.block, launch.stream);
      kernels::blur_plain(call[between.grey], call[between.passes], call[between.blurred], shape, edges_taps,
                          launch);
      kernels::sobel_plain(call[between.blurred], call[im.output], shape, launch);
    };
  });
  rows::gpu_tuned(c, [=](Setup& setup) {
    return [=, between = Between(setup, shape, is_fused ? 0 : shape.frames)](Call call) {
      if (is_fused) return kernels::edges_tuned(call[im.input], call[im.output], shape, call.stream);
      kernels::gray_tuned(call[im.input], call[between.grey], shape, call.stream);
      kernels::blur_tuned(call[between.grey], call[between.blurred], shape, edges_taps, call.stream);
      kernels::sobel_tuned(call[between.blurred], call[im.output], shape, call.stream);
    };
  });
  rows::npp(c, im, "NPP's calls for gray, blur and sobel", [=](Setup& setup) {
    // NPP's blurred pixels may be off by 1, or by 3 at 16 bits, and an output is up to twelve of them, added
    // and subtracted.
    check_loosely(setup, shape, shape.depth == Depth::u16 ? 36 : 12, edges_radius);
    const Between between(setup, shape, 1);
    const ImageFunction gray = gpu::npp_gray(setup, shape);
    const ImageFunction sobel = gpu::npp_sobel(setup, shape);
    const auto stages = [&](gpu::Taps padding) -> detail::Function {
      return [=, blur = gpu::npp_blur(setup, shape, edges_taps, padding)](Call call) {
        gray(call[im.input], call[between.grey], call);
        blur(call[between.grey], call[between.blurred], call);
        sobel(call[between.blurred], call[im.output], call);
      };
    };
    setup.fallback(stages(gpu::Taps::padded));
    return stages(gpu::Taps::as_they_are);
  });
  c.reach(edges_radius);
  accept_kernels(c, im);
}

}  // namespace photofinish
