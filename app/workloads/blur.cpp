// Gaussian blur, as cv::GaussianBlur.
#include <opencv2/imgproc.hpp>

#include "app/workloads/image/gaussian.hpp"
#include "app/workloads/image/image_table.hpp"

namespace photofinish {
namespace {

using Between = std::uint16_t;

struct Problem : ImageProblem {
  BlurTaps taps{};

  [[nodiscard]] int radius() const { return taps.window / 2; }
  [[nodiscard]] std::size_t between_bytes() const { return in.samples() * sizeof(Between); }
};

Table<Problem> table() {
  return image_table<Problem>({
      .cpu_plain = [](const Problem& p, cpu::Threads threads) -> Runner {
        return {[=](Pixels x) { cpu::blur_plain(x.in, x.scratch<Between>(), x.out, p.in, p.taps, threads); },
                p.between_bytes()};
      },
      .cpu_tuned = [](const Problem& p) -> Runner {
        return {[=](Pixels x) { cpu::blur_tuned(x.in, x.out, p.in, p.taps); }};
      },
      .opencv_summary = "OpenCV's GaussianBlur",
      .gpu_plain = with_cuda([](const Problem& p, kernels::PlainLaunch launch) -> Runner {
        require_window_tile_fits(launch, p.radius(), 0, p.in.channels);
        require_window_tile_fits(launch, 0, p.radius(), p.in.channels, sizeof(Between));
        return {[=](Pixels x) {
                  kernels::blur_plain(x.in.data(), x.scratch<Between>().data(), x.out.data(), p.in, p.taps,
                                      launch);
                },
                p.between_bytes()};
      }),
      .gpu_tuned = with_cuda([](const Problem& p) -> Runner {
        return {[=](Pixels x) { kernels::blur_tuned(x.in.data(), x.out.data(), p.in, p.taps, p.stream); }};
      }),
      .npp_summary = "NPP's nppiFilterGaussAdvancedBorder",
      .npp = with_npp([](const Problem& p) {
        return checked_loosely(gpu::npp_blur(p.in, p.taps, p.stream), p, {.levels = 1, .margin = p.radius()});
      }),
  });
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
  const BlurTaps taps = gaussian_taps(window, sigma);
  Case planned = plan_image_case(request, operation, table(), Problem{{.safe_thread_rows = window}, taps});
  std::vector<float> weights(taps.weight, taps.weight + window);
  for (float& weight : weights) weight /= 256;
  planned.form.add_taps(weights, window);
  return planned;
}

}  // namespace

Workload blur_workload() {
  return {.name = "blur",
          .summary = "Gaussian blur; a window of 5 by default",
          .dimensions = 2,
          .options = {"--image", "--channels", "--window", "--sigma", "--kernel"},
          .smallest_window = 3,
          .largest_window = max_blur_window,
          .variants = infos_of(table()),
          .plan = plan};
}

}  // namespace photofinish
