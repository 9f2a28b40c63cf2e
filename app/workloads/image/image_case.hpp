// What all image workloads share: where the input comes from, and OpenCV as the right answer.
#pragma once

#include "app/workloads/image/image.hpp"
#include "app/workloads/libraries.hpp"
#include "app/workloads/rows.hpp"
#include "cpu/image/image.hpp"
#include "kernels/image/image.hpp"

namespace photofinish {

struct Images {
  ImageShape shape;  ///< Of the input.
  ImageShape out_shape;
  Buffer<std::uint8_t> input;
  Buffer<std::uint8_t> output;

  [[nodiscard]] cpu::Input in(Call call) const { return span_of(call, input); }
  [[nodiscard]] cpu::Output out(Call call) const { return span_of(call, output); }

  /// The total of so many operations, or bytes, for each sample of the larger image.
  [[nodiscard]] double for_each_sample(double each) const {
    return each * static_cast<double>(std::max(input.size(), output.size()));
  }

  /// A function of the input and the output, as one of a Call.
  [[nodiscard]] auto bind(const ImageFunction& function) const {
    return [function, *this](Call call) { function(call[input], call[output], call); };
  }
};

inline ImageShape same_shape(ImageShape shape) { return shape; }
inline ImageShape grey_shape(ImageShape shape) { return {shape.width, shape.height, 1}; }

/// Declares the size, --image and --channels, and the buffers `in` and `out`. The input is the user's image,
/// or a generated scene of 4K.
Images declare_images(Case& c, const std::vector<std::string>& channels = {"1", "3"},
                      const std::function<ImageShape(ImageShape)>& out_shape_of = same_shape);

int declare_window(Case& c, int default_window, int least, int most);

/// A kernel takes `in, out, width, height, channels` and then `more`. For a grey output it may leave out
/// `channels`.
void accept_kernels(Case& c, const Images& images, const std::vector<KernelArgument>& more = {});
/// The same with a filter's weights, which may come before its window or after it.
void accept_filter_kernels(Case& c, const Images& images, const std::vector<float>& taps, int window);

/// NPP's borders and rounding are not OpenCV's, so it is checked away from the edges, within a limit.
void check_loosely(Setup& setup, ImageShape out_shape, int allowed, int border);

/// Throws Unavailable if a block's tile is more than any kernel gets without asking.
void require_tile_fits(std::size_t bytes);
void require_window_tile_fits(kernels::PlainLaunch launch, int radius_x, int radius_y, int channels,
                              std::size_t sample_bytes = 1);

/// OpenCV's way of doing the job. `out` comes with its size.
using OpenCvCall = std::function<void(const cv::Mat& in, cv::Mat& out)>;

namespace rows {

/// The row `opencv`, and the right answer. With fewer than `safe_thread_rows` for each of its threads, OpenCV
/// may give a wrong one.
void opencv(Case& c, const Images& images, const char* summary, const OpenCvCall& call,
            int safe_thread_rows = 0);

/// The naive and the tiled row. `code` takes a kernels::PlainLaunch, and returns the function of a Call.
void gpu_plain(Case& c, const auto& code) {
  const auto form = [&](bool tiled) {
    return [=](Setup& setup) { return code(kernels::PlainLaunch{tiled, setup.block, setup.stream}); };
  };
  gpu_naive(c, {32, 8}, form(false));
  gpu_tiled(c, {32, 8}, form(true));
}

}  // namespace rows
}  // namespace photofinish
