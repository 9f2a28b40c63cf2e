// The strength of edges, from the 3×3 Sobel gradients.
#include "app/workloads/image/image_table.hpp"
#include "app/workloads/image/opencv_sobel.hpp"

namespace photofinish {
namespace {

using Problem = ImageProblem;

Table<Problem> table() {
  return image_table<Problem>({
      .cpu_plain = [](const Problem& p, cpu::Threads threads) -> Runner {
        return {[=](Pixels x) { cpu::sobel_plain(x.in, x.out, p.in, threads); }};
      },
      .cpu_tuned = [](const Problem& p) -> Runner {
        return {[=](Pixels x) { cpu::sobel_tuned(x.in, x.out, p.in); }};
      },
      .opencv_summary = "OpenCV's spatialGradient or Sobel, convertScaleAbs and add",
      .gpu_plain = with_cuda([](const Problem& p, kernels::PlainLaunch launch) -> Runner {
        return {[=](Pixels x) { kernels::sobel_plain(x.in.data(), x.out.data(), p.in, launch); }};
      }),
      .gpu_tuned = with_cuda([](const Problem& p) -> Runner {
        return {[=](Pixels x) { kernels::sobel_tuned(x.in.data(), x.out.data(), p.in, p.stream); }};
      }),
      .npp_summary = "NPP's Sobel gradient and a conversion to 8 bits; seven calls for colour",
      .npp = with_npp(
          [](const Problem& p) { return checked_loosely(gpu::npp_sobel(p.in, p.stream), p, {.margin = 1}); }),
  });
}

Case plan(const Request& request) {
  const ImageShape shape = input_shape(request);
  const ImageOperation operation{
      .in = shape, .out = shape, .opencv = OpenCvSobel(), .sample_operations = 16, .sample_scratch_bytes = 6};
  return plan_image_case(request, operation, table(), Problem{});
}

}  // namespace

Workload sobel_workload() {
  return {.name = "sobel",
          .summary = "Edge strength, |gx| + |gy|",
          .dimensions = 2,
          .options = {"--image", "--channels", "--kernel"},
          .variants = infos_of(table()),
          .plan = plan};
}

}  // namespace photofinish
