// Histogram equalization, as cv::equalizeHist.
#include <opencv2/imgproc.hpp>

#include "app/workloads/image/image_table.hpp"

namespace photofinish {
namespace {

using Problem = ImageProblem;
using kernels::Histogram;

Table<Problem> table() {
  return image_table<Problem>({
      .cpu_plain = [](const Problem& p, cpu::Threads threads) -> Runner {
        return {[=](Pixels x) { cpu::equalize_plain(x.in, x.out, p.in, threads); }};
      },
      .cpu_tuned = [](const Problem& p) -> Runner {
        return {[=](Pixels x) { cpu::equalize_tuned(x.in, x.out, p.in); }};
      },
      .opencv_summary = "OpenCV's equalizeHist",
      .gpu_plain = with_cuda([](const Problem& p, kernels::PlainLaunch launch) -> Runner {
        return {[=](Pixels x) {
                  kernels::equalize_plain(x.in.data(), x.scratch<Histogram>().data(), x.out.data(), p.in,
                                          launch);
                },
                sizeof(Histogram)};
      }),
      .gpu_tuned = with_cuda([](const Problem& p) -> Runner {
        return {[=](Pixels x) {
                  kernels::equalize_tuned(x.in.data(), x.scratch<Histogram>().data(), x.out.data(), p.in,
                                          p.stream);
                },
                sizeof(Histogram)};
      }),
      .npp_summary = "NPP's nppiHistogramEven and nppiLUTPalette, around our kernel for the table",
      .npp = with_npp([](const Problem& p) { return gpu::npp_equalize(p.in, p.stream); }),
  });
}

Case plan(const Request& request) {
  const ImageShape shape = input_shape(request);
  const ImageOperation operation{.in = shape,
                                 .out = shape,
                                 .opencv = [](const cv::Mat& in, cv::Mat& out) { cv::equalizeHist(in, out); },
                                 .input_reads = 2,
                                 .sample_operations = 8};
  return plan_image_case(request, operation, table(), Problem{});
}

}  // namespace

Workload equalize_workload() {
  return {.name = "equalize",
          .summary = "Histogram equalization of a grey image",
          .dimensions = 2,
          .options = {"--image", "--channels"},
          .only_channels = 1,
          .variants = infos_of(table()),
          .plan = plan};
}

}  // namespace photofinish
