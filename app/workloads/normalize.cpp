// (x − mean) / std for each channel, into planes of floats, as a neural network wants its input.
#include <fmt/format.h>

#include <opencv2/core.hpp>

#include "app/support/text.hpp"
#include "app/workloads/image/fusing.hpp"

namespace photofinish {
namespace {

/// One number for all channels, or one for each.
std::vector<double> declare_numbers(Case& c, const char* name, double usual, const char* help, int channels) {
  const std::string text = c.param(name, fmt::format("{}", usual), {help});
  std::vector<double> numbers;
  for (const std::string& item : split(text, ",")) numbers.push_back(parse_fraction(item).value_or(INFINITY));
  if (numbers.size() == 1) numbers.resize(channels, numbers[0]);
  if (std::ssize(numbers) != channels ||
      std::ranges::any_of(numbers, [](double each) { return std::abs(each) > 1e15; }))
    throw UsageError(fmt::format("--{} '{}': give one number{}, with a point for decimals", name, text,
                                 channels > 1 ? ", or three between commas" : " for a grey image"));
  return numbers;
}

}  // namespace

void normalize_workload(Case& c) {
  c.summary("(x − mean) / std for each channel, into planes of floats or halves; from 0 to 1 by default");
  Images im = declare_input(c);
  const int channels = im.shape.channels;
  const bool to_halves =
      c.param("precision", "fp32", {.help = "Of normalize's planes", .choices = {"fp32", "fp16"}}) == "fp16";
  if (!to_halves) c.identify("precision", "");
  declare_output(c, im, planes_of(im.shape, to_halves), true);
  const std::vector<double> means = declare_numbers(
      c, "mean", 0,
      "Of normalize, in the samples' own units: one number, or one for each channel in its order", channels);
  const std::vector<double> deviations =
      declare_numbers(c, "std", white_of(im.shape), "Of normalize, likewise; default: white", channels);
  Normalization by{};
  double largest_shift = 0;
  for (int i = 0; i < channels; ++i) {
    if (std::abs(deviations[i]) < 1e-15) throw UsageError("--std divides, so it cannot be 0");
    by.scale[i] = static_cast<float>(1 / deviations[i]);
    by.shift[i] = static_cast<float>(-means[i] / deviations[i]);
    largest_shift = std::max<double>(largest_shift, std::abs(by.shift[i]));
  }
  if (im.shape.depth != Depth::f32 && deviations[0] < 1)
    c.note(fmt::format("--mean and --std are in the samples' own units, in which white is {}",
                       white_of(im.shape)));
  c.tolerance(to_halves ? 1e-3 : 1e-5);  // A half may round the other way.
  declare_step(
      c, im, {.kind = to_halves ? StepKind::halves : StepKind::floats, .in = im.shape, .normalization = by});
  c.typical(im.output, largest_shift);
  c.operations(im.for_each_sample(2));
  c.extra_memory(im.for_each_sample(8), im.for_each_sample(4));

  rows::pixels(c, im, normalizer(im.shape, by, to_halves));
  const auto opencv = [=, split = std::vector<cv::Mat>(1)](const cv::Mat& in, cv::Mat& out) mutable {
    if (channels > 1) cv::split(in, split);
    const cv::Mat planes(channels * in.rows, in.cols, to_halves ? CV_16F : CV_32F, out.data);
    for (int i = 0; i < channels; ++i)
      (channels > 1 ? split[i] : in)
          .convertTo(planes.rowRange(i * in.rows, (i + 1) * in.rows), planes.depth(), by.scale[i],
                     by.shift[i]);
  };
  rows::opencv(c, im, "OpenCV's split and convertTo", opencv);
  rows::npp(c, im, "NPP's conversion to floats, a copy into planes, nppiMulC and nppiAddC",
            [=](Setup& setup) { return im.bind(gpu::npp_normalize(setup, im.shape, by, to_halves)); });
  accept_kernels(c, im,
                 {{"scale", {by.scale, by.scale + channels}}, {"shift", {by.shift, by.shift + channels}}});
}

}  // namespace photofinish
