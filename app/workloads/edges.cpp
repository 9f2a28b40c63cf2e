// The pipeline gray → blur 5 → sobel: fused in the tuned variants, and stage by stage in the others.
#include "operators/edges.hpp"

#include "app/workloads/image/image_table.hpp"
#include "app/workloads/image/opencv_sobel.hpp"

namespace photofinish {
namespace {

using Problem = ImageProblem;

/// Runs three stages, with the two images between them at the start of the scratch memory.
Runner in_stages(const Problem& p, const Runner& gray, const Runner& blur, const Runner& sobel) {
  const std::size_t bytes = p.out.samples();
  const auto stride = round_up<std::size_t>(bytes, 256);
  const auto through = [&](const Call& blur_call) -> Call {
    if (!blur_call) return nullptr;
    return [=](const Operands& all) {
      const Bytes grey = all.scratch.first(bytes);
      const Bytes blurred = all.scratch.subspan(stride, bytes);
      const Bytes rest = all.scratch.subspan(2 * stride);
      gray.call({all.inputs, grey, rest});
      blur_call({{grey}, blurred, rest});
      sobel.call({{blurred}, all.output, rest});
    };
  };
  return {.call = through(blur.call),
          .scratch_bytes = 2 * stride + std::max(blur.scratch_bytes, sobel.scratch_bytes),
          .second_choice = through(blur.second_choice)};
}

Table<Problem> table() {
  using Between = std::uint16_t;
  return image_table<Problem>({
      .cpu_plain =
          [](const Problem& p, cpu::Threads threads) {
            const ImageShape s = p.out;
            return in_stages(p, {[=](Pixels x) { cpu::gray_plain(x.in, x.out, s, threads); }},
                             {[=](Pixels x) {
                                cpu::blur_plain(x.in, x.scratch<Between>(), x.out, s, edges_taps, threads);
                              },
                              s.samples() * sizeof(Between)},
                             {[=](Pixels x) { cpu::sobel_plain(x.in, x.out, s, threads); }});
          },
      .cpu_tuned = [](const Problem& p) -> Runner {
        return {[=](Pixels x) { cpu::edges_tuned(x.in, x.out, p.out); }};
      },
      .opencv_summary = "OpenCV's calls for gray, blur and sobel",
      .gpu_plain = with_cuda([](const Problem& p, kernels::PlainLaunch launch) {
        const ImageShape s = p.out;
        return in_stages(p, {[=](Pixels x) {
                           kernels::gray_naive(x.in.data(), x.out.data(), s, launch.block, launch.stream);
                         }},
                         {[=](Pixels x) {
                            kernels::blur_plain(x.in.data(), x.scratch<Between>().data(), x.out.data(), s,
                                                edges_taps, launch);
                          },
                          s.samples() * sizeof(Between)},
                         {[=](Pixels x) { kernels::sobel_plain(x.in.data(), x.out.data(), s, launch); }});
      }),
      .gpu_tuned = with_cuda([](const Problem& p) -> Runner {
        return {[=](Pixels x) { kernels::edges_tuned(x.in.data(), x.out.data(), p.out, p.stream); }};
      }),
      .npp_summary = "NPP's calls for gray, blur and sobel",
      .npp = with_npp([](const Problem& p) {
        // NPP's blurred pixels may be off by 1, and an output is up to twelve of them, added and subtracted.
        return checked_loosely(
            in_stages(p, gpu::npp_gray(p.out, p.stream), gpu::npp_blur(p.out, edges_taps, p.stream),
                      gpu::npp_sobel(p.out, p.stream)),
            p, {.levels = 12, .margin = edges_radius});
      }),
  });
}

Case plan(const Request& request) {
  const ImageShape shape = input_shape(request);
  const auto opencv = [grey = cv::Mat(), blurred = cv::Mat(), sobel = OpenCvSobel()](const cv::Mat& in,
                                                                                     cv::Mat& out) mutable {
    cv::cvtColor(in, grey, cv::COLOR_BGR2GRAY);
    cv::GaussianBlur(grey, blurred, {edges_taps.window, edges_taps.window}, 0);
    sobel(blurred, out);
  };
  const ImageOperation operation{.in = shape,
                                 .out = {shape.width, shape.height, 1},
                                 .opencv = opencv,
                                 .sample_operations = 14,
                                 .sample_scratch_bytes = 4};
  return plan_image_case(request, operation, table(), Problem{.safe_thread_rows = edges_taps.window});
}

}  // namespace

Workload edges_workload() {
  return {.name = "edges",
          .summary = "The pipeline gray → blur 5 → sobel; the tuned variants fuse it into one pass",
          .dimensions = 2,
          .options = {"--image", "--channels", "--kernel"},
          .only_channels = 3,
          .variants = infos_of(table()),
          .plan = plan};
}

}  // namespace photofinish
