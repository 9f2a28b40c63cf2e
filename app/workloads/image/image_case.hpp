// What all image workloads share: where the input comes from, and OpenCV as the right answer.
#pragma once

#include "app/engine/frames/frame_batch.hpp"
#include "app/images/image.hpp"
#include "app/images/image_input.hpp"
#include "app/workloads/libraries.hpp"
#include "app/workloads/rows.hpp"
#include "cpu/image/image.hpp"
#include "kernels/image/image.hpp"

namespace photofinish {

struct Images : ImageInput {
  ImageShape out_shape;
  Buffer<std::uint8_t> output;

  /// These two are one frame, for the rows that take one at a time.
  [[nodiscard]] cpu::Input in(Call call) const { return {call[input], input.size() / shape.frames}; }
  [[nodiscard]] cpu::Output out(Call call) const { return {call[output], output.size() / shape.frames}; }

  /// `code` is as for Case::cpu, and takes one frame.
  [[nodiscard]] detail::SetUp frame_by_frame(const auto& code,
                                             cpu::Threads threads = cpu::Threads::one) const {
    return for_each_frame({shape.frames, input.size() / shape.frames, output.size() / shape.frames},
                          detail::as_set_up(code), threads);
  }

  /// The total of so many operations, or bytes, for each sample of the larger image.
  [[nodiscard]] double for_each_sample(double each) const {
    return each * static_cast<double>(std::max(shape.batch_samples(), out_shape.batch_samples()));
  }

  /// A function of the input and the output, as one of a Call.
  [[nodiscard]] auto bind(const ImageFunction& function) const {
    return [function, from = input, to = output](Call call) { function(call[from], call[to], call); };
  }
};

inline ImageShape planes_of(ImageShape shape, bool of_halves) {
  shape.depth = of_halves ? Depth::u16 : Depth::f32;
  return shape;
}
inline ImageShape same_shape(ImageShape shape) { return shape; }
inline ImageShape grey_shape(ImageShape shape) { return shape.with_channels(1); }

/// The buffer `in`, which holds the user's image or a generated scene of 4K. The output is still to come.
inline Images declare_input(Case& c, const InputRules& rules = {}) { return {declare_image(c, rules)}; }

/// The buffer `out`. Planes lie one below the other, and hold floats, or at 16 bits halves.
void declare_output(Case& c, Images& images, ImageShape shape, bool in_planes = false);

/// WxH, or N for a square.
ImageShape read_sides(const std::string& text, ImageShape like);

/// declare_input(), then declare_output().
Images declare_images(Case& c, const std::vector<std::string>& channels = {"1", "3"},
                      const std::function<ImageShape(ImageShape)>& out_shape_of = same_shape);

/// A float may be off by this share of its own size plus that of the terms which it is summed from. Those are
/// taken as a tenth of the input's largest sample, times `gain`.
void allow_rounding(Case& c, const Images& images, double gain = 1, double share = 1e-5);

inline double half_of_white(ImageShape shape) {
  return shape.depth == Depth::f32 ? 0.5 : std::floor(white_of(shape) / 2);
}

/// A threshold that leaves both black and white: half of white; or the mean, if under 1% of the samples lie
/// on one side of that, as with 12 bits in a 16-bit file.
double level_that_splits(const cv::Mat& pixels);

int declare_window(Case& c, int default_window, int least, int most);

/// A kernel takes `in, out, width, height, channels` and then `more`. For a grey output it may leave out
/// `channels`.
void accept_kernels(Case& c, const Images& images, const std::vector<KernelArgument>& more = {});
/// The same with a filter's weights, which may come before its window or after it.
void accept_filter_kernels(Case& c, const Images& images, const std::vector<float>& taps, int window);

/// NPP's borders and rounding are not OpenCV's, so it is checked away from the edges. A whole
/// number may be off by `allowed`, and a float by so many ten-thousandths.
void check_loosely(Setup& setup, ImageShape out_shape, int allowed, int border);

/// Throws Unavailable if a block's tile is more than any kernel gets without asking.
void require_tile_fits(std::size_t bytes);
void require_window_tile_fits(kernels::PlainLaunch launch, int radius_x, int radius_y, int channels,
                              std::size_t sample_bytes);

/// OpenCV's way of doing the job. `out` comes with its size.
using OpenCvCall = std::function<void(const cv::Mat& in, cv::Mat& out)>;

namespace rows {

/// The row `opencv`, and the right answer. With fewer than `safe_thread_rows` for each of its threads, OpenCV
/// may give a wrong one.
void opencv(Case& c, const Images& images, const char* summary, const OpenCvCall& call,
            int safe_thread_rows = 0);

/// As in rows.hpp, for code that takes one frame.
void cpu_plain(Case& c, const Images& im, const auto& code) {
  cpu_plain(c, [=](Setup& setup, cpu::Threads threads) {
    return im.frame_by_frame(with_argument(code, threads), threads)(setup);
  });
}
void cpu_tuned(Case& c, const Images& im, const auto& code) {
  cpu_tuned(c, [=](Setup& setup) { return im.frame_by_frame(code, cpu::Threads::all)(setup); });
}
void npp(Case& c, const Images& im, const char* summary, const auto& code) {
  npp(c, summary, [=](Setup& setup) { return im.frame_by_frame(code)(setup); });
}

/// All but the libraries, for an operator that needs no neighbours.
inline void pixels(Case& c, const Images& im, const PixelOperator& op) {
  cpu_plain(c, im, [=](Call call, cpu::Threads threads) {
    cpu::pixels_plain(op, im.in(call), im.out(call), im.shape, threads);
  });
  cpu_tuned(c, im, [=](Call call) { cpu::pixels_tuned(op, im.in(call), im.out(call), im.shape); });
  gpu_naive(c, {32, 8}, [=](Call call) {
    kernels::pixels_naive(op, call[im.input], call[im.output], im.shape, call.block, call.stream);
  });
  gpu_tuned(c, [=](Call call) {
    kernels::pixels_tuned(op, call[im.input], call[im.output], im.shape, call.stream);
  });
}

/// The plain CPU rows of an operator with two passes. `code(call, between, threads)` has so many bytes for
/// each sample.
void cpu_two_passes(Case& c, const Images& im, std::size_t bytes_each, const auto& code) {
  c.extra_memory(2 * im.for_each_sample(static_cast<double>(bytes_each)), 0);
  cpu_plain(c, im, [=](Setup& setup, cpu::Threads threads) {
    const auto between = setup.scratch<std::uint8_t>(im.shape.samples() * bytes_each);
    return [=](Call call) { code(call, span_of(call, between), threads); };
  });
}

/// The naive and the tiled row. `code` takes a Setup& and a kernels::PlainLaunch, and returns the function of
/// a Call.
void gpu_plain(Case& c, const auto& code, const char* tiled_note = nullptr) {
  const auto form = [&](bool tiled) {
    return [=](Setup& setup) {
      if (tiled && tiled_note != nullptr) setup.note(tiled_note);
      return code(setup, kernels::PlainLaunch{tiled, setup.block, setup.stream});
    };
  };
  gpu_naive(c, {32, 8}, form(false));
  gpu_tiled(c, {32, 8}, form(true));
}

}  // namespace rows
}  // namespace photofinish
