// The pipeline gray → blur 5 → sobel: fused in the tuned variants, and stage by stage in the others.
#include "operators/edges.hpp"

#include "app/workloads/image/image_case.hpp"
#include "app/workloads/image/opencv_sobel.hpp"

namespace photofinish {

void edges_workload(Case& c) {
  c.summary("The pipeline gray → blur 5 → sobel; at 8 bits, the tuned variants fuse it into one pass");
  const Images im = declare_images(c, {"3"}, grey_shape);
  const ImageShape shape = im.out_shape;
  const auto grey = c.scratch<std::uint8_t>(im.output.size());
  const auto blurred = c.scratch<std::uint8_t>(im.output.size());
  const auto between = c.scratch<std::uint8_t>(shape.samples() * blur_between_bytes(shape));
  allow_rounding(c, im, 16);
  c.operations(im.for_each_sample(14));
  c.extra_memory(im.for_each_sample(2), im.for_each_sample(6));

  rows::cpu_plain(c, [=](Call call, cpu::Threads threads) {
    cpu::gray_plain(im.in(call), span_of(call, grey), shape, threads);
    cpu::blur_plain(span_of(call, grey), span_of(call, between), span_of(call, blurred), shape, edges_taps,
                    threads);
    cpu::sobel_plain(span_of(call, blurred), im.out(call), shape, threads);
  });
  rows::cpu_tuned(c, [=](Call call) {
    if (shape.depth == Depth::u8) return cpu::edges_tuned(im.in(call), im.out(call), shape);
    cpu::gray_tuned(im.in(call), span_of(call, grey), shape);
    cpu::blur_tuned(span_of(call, grey), span_of(call, blurred), shape, edges_taps);
    cpu::sobel_tuned(span_of(call, blurred), im.out(call), shape);
  });
  const auto opencv = [first = cv::Mat(), second = cv::Mat(), sobel = OpenCvSobel()](const cv::Mat& in,
                                                                                     cv::Mat& out) mutable {
    cv::cvtColor(in, first, cv::COLOR_BGR2GRAY);
    cv::GaussianBlur(first, second, {edges_taps.window, edges_taps.window}, 0);
    sobel(second, out);
  };
  rows::opencv(c, im, "OpenCV's calls for gray, blur and sobel", opencv, edges_taps.window);
  rows::gpu_plain(c, [=](kernels::PlainLaunch launch) {
    return [=](Call call) {
      kernels::gray_naive(call[im.input], call[grey], shape, launch.block, launch.stream);
      kernels::blur_plain(call[grey], call[between], call[blurred], shape, edges_taps, launch);
      kernels::sobel_plain(call[blurred], call[im.output], shape, launch);
    };
  });
  rows::gpu_tuned(c, [=](Call call) {
    if (shape.depth == Depth::u8)
      return kernels::edges_tuned(call[im.input], call[im.output], shape, call.stream);
    kernels::gray_tuned(call[im.input], call[grey], shape, call.stream);
    kernels::blur_tuned(call[grey], call[blurred], shape, edges_taps, call.stream);
    kernels::sobel_tuned(call[blurred], call[im.output], shape, call.stream);
  });
  rows::npp(c, "NPP's calls for gray, blur and sobel", [=](Setup& setup) {
    // NPP's blurred pixels may be off by 1, or by 3 at 16 bits, and an output is up to twelve of them, added
    // and subtracted.
    check_loosely(setup, shape, shape.depth == Depth::u16 ? 36 : 12, edges_radius);
    const ImageFunction gray = gpu::npp_gray(setup, shape);
    const ImageFunction sobel = gpu::npp_sobel(setup, shape);
    const auto stages = [&](gpu::Taps padding) -> detail::Function {
      return [=, blur = gpu::npp_blur(setup, shape, edges_taps, padding)](Call call) {
        gray(call[im.input], call[grey], call);
        blur(call[grey], call[blurred], call);
        sobel(call[blurred], call[im.output], call);
      };
    };
    setup.fallback(stages(gpu::Taps::padded));
    return stages(gpu::Taps::as_they_are);
  });
  c.reach(edges_radius);
  accept_kernels(c, im);
}

}  // namespace photofinish
