// Colour to grey, as cv::cvtColor.
#include <opencv2/imgproc.hpp>

#include "app/workloads/image/image_table.hpp"

namespace photofinish {
namespace {

using Problem = ImageProblem;

Table<Problem> table() {
  return image_table<Problem>({
      .cpu_plain = [](const Problem& p, cpu::Threads threads) -> Runner {
        return {[=](Pixels x) { cpu::gray_plain(x.in, x.out, p.out, threads); }};
      },
      .cpu_tuned = [](const Problem& p) -> Runner {
        return {[=](Pixels x) { cpu::gray_tuned(x.in, x.out, p.out); }};
      },
      .opencv_summary = "OpenCV's cvtColor",
      .gpu_plain = with_cuda([](const Problem& p, kernels::PlainLaunch /*launch*/) -> Runner {
        return {[=](Pixels x) { kernels::gray_naive(x.in.data(), x.out.data(), p.out, p.block, p.stream); }};
      }),
      .has_tiled = false,
      .gpu_tuned = with_cuda([](const Problem& p) -> Runner {
        return {[=](Pixels x) { kernels::gray_tuned(x.in.data(), x.out.data(), p.out, p.stream); }};
      }),
      .npp_summary = "NPP's nppiColorToGray",
      .npp = with_npp(
          [](const Problem& p) { return checked_loosely(gpu::npp_gray(p.out, p.stream), p, {.levels = 1}); }),
  });
}

Case plan(const Request& request) {
  const ImageShape shape = input_shape(request);
  const ImageOperation operation{
      .in = shape,
      .out = {shape.width, shape.height, 1},
      .opencv = [](const cv::Mat& in, cv::Mat& out) { cv::cvtColor(in, out, cv::COLOR_BGR2GRAY); },
      .sample_operations = 2};
  return plan_image_case(request, operation, table(), Problem{});
}

}  // namespace

Workload gray_workload() {
  return {.name = "gray",
          .summary = "Colour to grey",
          .dimensions = 2,
          .options = {"--image", "--channels", "--kernel"},
          .only_channels = 3,
          .variants = infos_of(table()),
          .plan = plan};
}

}  // namespace photofinish
