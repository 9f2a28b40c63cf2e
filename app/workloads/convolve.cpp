// Any linear filter, as cv::filter2D.
#include <opencv2/imgproc.hpp>

#include "app/workloads/image/image_table.hpp"
#include "app/workloads/image/taps.hpp"

namespace photofinish {
namespace {

struct Problem : ImageProblem {
  ConvolveTaps taps{};

  [[nodiscard]] int radius() const { return taps.window / 2; }
};

Table<Problem> table() {
  return image_table<Problem>({
      .cpu_plain = [](const Problem& p, cpu::Threads threads) -> Runner {
        return {[=](Pixels x) { cpu::convolve_plain(x.in, x.out, p.in, p.taps, threads); }};
      },
      .cpu_tuned = [](const Problem& p) -> Runner {
        return {[=](Pixels x) { cpu::convolve_tuned(x.in, x.out, p.in, p.taps); }};
      },
      .opencv_summary = "OpenCV's filter2D",
      .gpu_plain = with_cuda([](const Problem& p, kernels::PlainLaunch launch) -> Runner {
        require_window_tile_fits(launch, p.radius(), p.radius(), p.in.channels);
        return {[=](Pixels x) { kernels::convolve_plain(x.in.data(), x.out.data(), p.in, p.taps, launch); }};
      }),
      .gpu_tuned = with_cuda([](const Problem& p) -> Runner {
        return {
            [=](Pixels x) { kernels::convolve_tuned(x.in.data(), x.out.data(), p.in, p.taps, p.stream); }};
      }),
      .npp_summary = "NPP's nppiFilterBorder32f",
      .npp = with_npp([](const Problem& p) {
        return checked_loosely(gpu::npp_convolve(p.in, p.taps, p.stream), p,
                               {.levels = 1, .margin = p.radius()});
      }),
  });
}

Case plan(const Request& request) {
  const ConvolveTaps taps = request.taps ? request.taps->weights : arbitrary_taps(request.window.value_or(7));
  cv::Mat_<float> weights(taps.window, taps.window);
  for (int y = 0; y < taps.window; ++y) std::copy_n(taps.weight[y], taps.window, weights[y]);
  const ImageShape shape = input_shape(request);
  const double flops = 2.0 * taps.window * taps.window;
  const ImageOperation operation{
      .in = shape,
      .out = shape,
      .params = {.window = taps.window, .taps_hash = taps_hash(taps)},
      .opencv = [=](const cv::Mat& in, cv::Mat& out) { cv::filter2D(in, out, CV_8U, weights); },
      .tolerance = sums_exactly(taps) ? 0 : 1,
      .sample_flops = flops,
      .sample_operations = flops};
  Case planned = plan_image_case(request, operation, table(), Problem{{}, taps});
  planned.form.add_taps({weights.begin(), weights.end()}, taps.window);
  if (request.taps) planned.taps = request.taps->name;
  return planned;
}

}  // namespace

Workload convolve_workload() {
  return {.name = "convolve",
          .summary = "Any linear filter; 7×7 arbitrary weights by default",
          .dimensions = 2,
          .options = {"--image", "--channels", "--window", "--taps", "--kernel"},
          .smallest_window = 1,
          .largest_window = max_convolve_window,
          .variants = infos_of(table()),
          .plan = plan};
}

}  // namespace photofinish
