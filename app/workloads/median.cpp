// The median filter, as cv::medianBlur.
#include "operators/median.hpp"

#include <opencv2/imgproc.hpp>

#include "app/workloads/image/image_table.hpp"

namespace photofinish {
namespace {

struct Problem : ImageProblem {
  int window = 0;
};

Table<Problem> table() {
  return image_table<Problem>({
      .cpu_plain = [](const Problem& p, cpu::Threads threads) -> Runner {
        return {[=](Pixels x) { cpu::median_plain(x.in, x.out, p.in, p.window, threads); }};
      },
      .cpu_tuned = [](const Problem& p) -> Runner {
        return {[=](Pixels x) { cpu::median_tuned(x.in, x.out, p.in, p.window); }};
      },
      .opencv_summary = "OpenCV's medianBlur",
      .gpu_plain = with_cuda([](const Problem& p, kernels::PlainLaunch launch) -> Runner {
        return {[=](Pixels x) { kernels::median_plain(x.in.data(), x.out.data(), p.in, p.window, launch); }};
      }),
      .gpu_tuned = with_cuda([](const Problem& p) -> Runner {
        return {
            [=](Pixels x) { kernels::median_tuned(x.in.data(), x.out.data(), p.in, p.window, p.stream); }};
      }),
      .npp_summary = "NPP's nppiFilterMedianBorder",
      .npp = with_npp([](const Problem& p) { return gpu::npp_median(p.in, p.window, p.stream); }),
  });
}

Case plan(const Request& request) {
  const int window = request.window.value_or(3);
  const ImageShape shape = input_shape(request);
  const ImageOperation operation{
      .in = shape,
      .out = shape,
      .params = {.window = window},
      .opencv = [=](const cv::Mat& in, cv::Mat& out) { cv::medianBlur(in, out, window); },
      .sample_operations = 2.0 * window * window * window,
      .sample_scratch_bytes = 1};
  Case planned = plan_image_case(request, operation, table(), Problem{{}, window});
  planned.form.add_number("window", window);
  return planned;
}

}  // namespace

Workload median_workload() {
  return {.name = "median",
          .summary = "Median filter; a window of 3 by default",
          .dimensions = 2,
          .options = {"--image", "--channels", "--window", "--kernel"},
          .smallest_window = 3,
          .largest_window = max_median_window,
          .variants = infos_of(table()),
          .plan = plan};
}

}  // namespace photofinish
