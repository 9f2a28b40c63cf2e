// Bilinear resizing, as cv::resize with INTER_LINEAR_EXACT.
#include <opencv2/imgproc.hpp>

#include "app/workloads/image/image_table.hpp"
#include "kernels/image/tile_size.hpp"

namespace photofinish {
namespace {

struct Problem : ImageProblem {
  [[nodiscard]] Resize resize() const { return {in, out}; }
};

/// NPP blends with nothing at the edges of the input, which an enlarged output shows for several pixels.
int npp_margin(const Resize& resize) {
  return static_cast<int>(std::ceil(1 / std::min(resize.across.step, resize.down.step)));
}

Table<Problem> table() {
  return image_table<Problem>({
      .cpu_plain = [](const Problem& p, cpu::Threads threads) -> Runner {
        return {[=, resize = p.resize()](Pixels x) { cpu::resize_plain(x.in, x.out, resize, threads); }};
      },
      .cpu_tuned = [](const Problem& p) -> Runner {
        return {[resize = p.resize()](Pixels x) {
                  cpu::resize_tuned(x.in, x.out, resize, x.scratch<std::int32_t>());
                },
                cpu::resize_tuned_scratch(p.resize()) * sizeof(std::int32_t)};
      },
      .opencv_summary = "OpenCV's resize, with INTER_LINEAR_EXACT",
      .gpu_plain = with_cuda([](const Problem& p, kernels::PlainLaunch launch) -> Runner {
        const Block tile = kernels::resize_tile(p.block, p.resize());
        if (launch.tiled) require_tile_fits(row_start(tile.y, tile.x));
        return {[=, resize = p.resize()](Pixels x) {
          kernels::resize_plain(x.in.data(), x.out.data(), resize, launch);
        }};
      }),
      .gpu_tuned = with_cuda([](const Problem& p) -> Runner {
        return {[=, resize = p.resize()](Pixels x) {
          kernels::resize_tuned(x.in.data(), x.out.data(), resize, p.stream);
        }};
      }),
      .npp_summary = "NPP's nppiResizeSqrPixel",
      .npp = with_npp([](const Problem& p) {
        return checked_loosely(gpu::npp_resize(p.resize(), p.stream), p,
                               {.levels = 2, .margin = npp_margin(p.resize())});
      }),
  });
}

Case plan(const Request& request) {
  const double scale = request.scale.value_or(2.0 / 3);
  const auto scaled = [&](int length) {
    return static_cast<int>(std::clamp(std::rint(length * scale), 1.0, 0x1p30));
  };
  const ImageShape in = input_shape(request);
  const ImageShape out{scaled(in.width), scaled(in.height), in.channels};
  // An output needs two rows and two columns, so a strong reduction leaves most of the input unread.
  const double share_read =
      std::min(1.0, 2.0 * out.width / in.width) * std::min(1.0, 2.0 * out.height / in.height);
  const ImageOperation operation{
      .in = in,
      .out = out,
      .params = {.scale = scale},
      .opencv = [](const cv::Mat& from,
                   cv::Mat& to) { cv::resize(from, to, to.size(), 0, 0, cv::INTER_LINEAR_EXACT); },
      .input_reads = share_read,
      .sample_operations = 20};
  Case planned = plan_image_case(request, operation, table(), Problem{});
  planned.form.add_number("out_width", out.width);
  planned.form.add_number("out_height", out.height);
  return planned;
}

}  // namespace

Workload resize_workload() {
  return {.name = "resize",
          .summary = "Bilinear resizing; to two thirds by default",
          .dimensions = 2,
          .options = {"--image", "--channels", "--scale", "--kernel"},
          .variants = infos_of(table()),
          .plan = plan};
}

}  // namespace photofinish
