// Gaussian blur, as cv::GaussianBlur.
#include "cpu/image/blur.hpp"

#include <opencv2/imgproc.hpp>

#include "app/gpu/libraries.hpp"
#include "app/workloads/image/gaussian.hpp"
#include "app/workloads/image/image_case.hpp"
#include "kernels/image/blur.hpp"
#include "kernels/image/tile_size.hpp"

namespace photofinish {
namespace {

using Between = std::uint16_t;

struct Problem : ImageProblem {
  BlurTaps taps{};
  OpenCvCall opencv;

  [[nodiscard]] int radius() const { return taps.window / 2; }
  [[nodiscard]] std::size_t between_bytes() const { return shape.samples() * sizeof(Between); }
};

Runner plain(const Problem& p, cpu::Threads threads) {
  return {[=](Pixels x) { cpu::blur_plain(x.in, x.scratch<Between>(), x.out, p.shape, p.taps, threads); },
          p.between_bytes()};
}

Table<Problem> table() {
  return {
      {row::cpu_serial(), [](const Problem& p) { return plain(p, cpu::Threads::one); }},
      {row::cpu_openmp(), [](const Problem& p) { return plain(p, cpu::Threads::all); }},
      {row::cpu_tuned(),
       [](const Problem& p) -> Runner {
         return {[=](Pixels x) { cpu::blur_tuned(x.in, x.out, p.shape, p.taps); }};
       }},
      {row::library("opencv", Processor::cpu, "OpenCV's GaussianBlur"),
       [](const Problem& p) { return opencv_runner(p.opencv, p.shape, p.shape); }},
      {row::gpu_naive(), with_cuda([](const Problem& p) -> Runner {
         return {[=](Pixels x) {
                   kernels::blur_naive(x.in.data(), x.scratch<Between>().data(), x.out.data(), p.shape,
                                       p.taps, p.block, p.stream);
                 },
                 p.between_bytes()};
       })},
      {row::gpu_tiled(), with_cuda([](const Problem& p) -> Runner {
         require_tile_fits(kernels::tile_samples(p.block, p.radius(), 0, p.shape.channels));
         require_tile_fits(kernels::tile_samples(p.block, 0, p.radius(), p.shape.channels) * sizeof(Between));
         return {[=](Pixels x) {
                   kernels::blur_tiled(x.in.data(), x.scratch<Between>().data(), x.out.data(), p.shape,
                                       p.taps, p.block, p.stream);
                 },
                 p.between_bytes()};
       })},
      {row::gpu_tuned(), with_cuda([](const Problem& p) -> Runner {
         return {
             [=](Pixels x) { kernels::blur_tuned(x.in.data(), x.out.data(), p.shape, p.taps, p.stream); }};
       })},
      {row::library("npp", Processor::gpu, "NPP's nppiFilterGaussAdvancedBorder"),
       with_npp([](const Problem& p) {
         return checked_loosely(gpu::npp_blur(p.shape, p.taps, p.stream), p.reference,
                                {.levels = 1, .margin = p.radius()});
       })},
  };
}

Case plan(const Request& request) {
  const int window = request.window.value_or(5);
  const double sigma = std::max(0.0, request.sigma.value_or(0));
  const ImageShape shape = input_shape(request);
  const ImageOperation operation{
      .in = shape,
      .out = shape,
      .params = {.window = window, .sigma = sigma},
      .opencv = [=](const cv::Mat& in, cv::Mat& out) { cv::GaussianBlur(in, out, {window, window}, sigma); },
      .sample_operations = 4.0 * window,
      .sample_scratch_bytes = sizeof(Between)};
  return plan_image_case(request, operation, table(),
                         Problem{{}, gaussian_taps(window, sigma), operation.opencv});
}

}  // namespace

Workload blur_workload() {
  return {.name = "blur",
          .summary = "Gaussian blur; a window of 5 by default",
          .dimensions = 2,
          .options = {"--image", "--channels", "--window", "--sigma"},
          .smallest_window = 3,
          .largest_window = max_blur_window,
          .variants = infos_of(table()),
          .plan = plan};
}

}  // namespace photofinish
