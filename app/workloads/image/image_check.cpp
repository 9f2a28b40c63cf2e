#include "app/workloads/image/image_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "app/support/errors.hpp"
#include "app/support/units.hpp"
#include "app/workloads/image/image.hpp"

namespace photofinish {
namespace {

Accuracy compare(const cv::Mat& reference, const std::uint8_t* output, ImageTolerance tolerance) {
  const ImageShape shape = shape_of(reference);
  const int left = tolerance.margin * shape.channels;
  const std::uint8_t* expected = reference.data;
  std::size_t compared = 0;
  std::size_t wrong = 0;
  std::size_t first_wrong = shape.samples();
  std::uint64_t error_squares = 0;
  std::uint64_t expected_squares = 0;
  int largest = 0;
#pragma omp parallel for reduction(+ : compared, wrong, error_squares, expected_squares) \
    reduction(min : first_wrong) reduction(max : largest)
  for (int y = tolerance.margin; y < shape.height - tolerance.margin; ++y) {
    const std::size_t end = row_start(y + 1, shape.row_samples()) - left;
    for (std::size_t i = row_start(y, shape.row_samples()) + left; i < end; ++i) {
      const int error = std::abs(output[i] - expected[i]);
      ++compared;
      largest = std::max(largest, error);
      error_squares += static_cast<std::uint64_t>(error) * error;
      expected_squares += static_cast<std::uint64_t>(expected[i]) * expected[i];
      if (error > tolerance.levels) {
        ++wrong;
        first_wrong = std::min(first_wrong, i);
      }
    }
  }
  if (wrong > 0) {
    const std::size_t pixel = first_wrong / shape.channels;
    throw WrongAnswer(
        fmt::format("{} of {} values are wrong; the first, at x {}, y {}{}, is {} and should be {}",
                    format_count(wrong), format_count(compared), pixel % shape.width, pixel / shape.width,
                    shape.channels > 1 ? fmt::format(", channel {}", first_wrong % shape.channels) : "",
                    output[first_wrong], expected[first_wrong]));
  }
  return {
      std::sqrt(static_cast<double>(error_squares) / std::max(static_cast<double>(expected_squares), 1.0)),
      static_cast<double>(largest)};
}

}  // namespace

Judge image_judge(const cv::Mat& reference, ImageTolerance tolerance) {
  if (std::min(reference.cols, reference.rows) <= 2 * tolerance.margin) {
    throw Unavailable("its border rule differs from OpenCV's, and this image is all border");
  }
  return [=](ConstBytes output) {
    return compare(reference, view_as<const std::uint8_t>(output).data(), tolerance);
  };
}

AnswerKey image_key(const cv::Mat& reference, int tolerance) {
  return {
      .shape = shape_of(reference),
      .note = tolerance == 0 ? "checked exactly" : fmt::format("checked with a tolerance of {}", tolerance),
      .judge = image_judge(reference, {.levels = tolerance}),
      .value = [](ConstBytes output, std::size_t i) { return std::to_integer<int>(output[i]); },
      .passes = [=](double value,
                    std::size_t i) { return std::abs(value - reference.data[i]) <= tolerance; }};
}

void poison_image(const cv::Mat& reference, Bytes output) {
  std::transform(reference.data, reference.data + output.size(), output.begin(),
                 [](std::uint8_t sample) { return static_cast<std::byte>(sample ^ 0x80); });
}

}  // namespace photofinish
