// The strength of edges, from the 3×3 Sobel gradients.
#include "app/workloads/image/image_case.hpp"
#include "app/workloads/image/opencv_sobel.hpp"

namespace photofinish {

void sobel_workload(Case& c) {
  c.summary("Edge strength, |gx| + |gy|");
  const Images im = declare_images(c);
  c.operations(im.for_each_sample(16));
  c.extra_memory(im.for_each_sample(8), im.for_each_sample(8));
  c.tolerance(0);
  allow_rounding(c, im, 16);

  rows::cpu_plain(c, im, [=](Call call, cpu::Threads threads) {
    cpu::sobel_plain(im.in(call), im.out(call), im.shape, threads);
  });
  rows::cpu_tuned(c, im, [=](Call call) { cpu::sobel_tuned(im.in(call), im.out(call), im.shape); });
  rows::opencv(c, im, "OpenCV's spatialGradient or Sobel, convertScaleAbs and add", OpenCvSobel());
  rows::gpu_plain(c, [=](Setup& /*setup*/, kernels::PlainLaunch launch) {
    return [=](Call call) { kernels::sobel_plain(call[im.input], call[im.output], im.shape, launch); };
  });
  rows::gpu_tuned(
      c, [=](Call call) { kernels::sobel_tuned(call[im.input], call[im.output], im.shape, call.stream); });
  rows::npp(c, im, "NPP's Sobel gradient and a conversion to 8 bits; seven calls for colour",
            [=](Setup& setup) {
              check_loosely(setup, im.shape, 0, 1);
              return im.bind(gpu::npp_sobel(setup, im.shape));
            });
  c.reach(1);
  accept_kernels(c, im);
}

}  // namespace photofinish
