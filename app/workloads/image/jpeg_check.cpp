#include "app/workloads/image/jpeg_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "app/support/units.hpp"
#include "operators/gray.hpp"
#include "photofinish/errors.hpp"

namespace photofinish {
namespace {

/// The widest range of any channel's difference from grey, around one pixel of a frame.
int colour_change(const std::uint8_t* frame, ImageShape shape, int x, int y) {
  std::array least{255, 255, 255};
  std::array most{-255, -255, -255};
  for (int row = std::max(y - 2, 0); row <= std::min(y + 2, shape.height - 1); ++row) {
    for (int column = std::max(x - 2, 0); column <= std::min(x + 2, shape.width - 1); ++column) {
      const std::uint8_t* pixel = frame + 3 * (row_start(row, shape.width) + column);
      for (int channel = 0; channel < 3; ++channel) {
        const int tint = pixel[channel] - gray_of(pixel);
        least[channel] = std::min(least[channel], tint);
        most[channel] = std::max(most[channel], tint);
      }
    }
  }
  return std::max({most[0] - least[0], most[1] - least[1], most[2] - least[2]});
}

}  // namespace

Accuracy judge_decoded(const std::uint8_t* found, const std::uint8_t* right, ImageShape shape) {
  if (std::memcmp(found, right, shape.batch_samples()) == 0) return {};
  std::int64_t wrong = 0;
  std::int64_t first_wrong = std::numeric_limits<std::int64_t>::max();
  std::int64_t error_squares = 0;
  std::int64_t right_squares = 0;
  int largest = 0;
#pragma omp parallel for reduction(+ : wrong, error_squares, right_squares) reduction(min : first_wrong) \
    reduction(max : largest)
  for (int row = 0; row < shape.frames * shape.height; ++row) {
    const std::uint8_t* frame = right + row / shape.height * shape.samples();
    for (int x = 0; x < shape.row_samples(); ++x) {
      const std::int64_t i = row_start(row, shape.row_samples()) + x;
      const int error = std::abs(found[i] - right[i]);
      error_squares += std::int64_t{error} * error;
      right_squares += std::int64_t{right[i]} * right[i];
      largest = std::max(largest, error);
      if (error <= jpeg_levels ||
          error <= jpeg_levels + colour_change(frame, shape, x / 3, row % shape.height))
        continue;
      ++wrong;
      first_wrong = std::min(first_wrong, i);
    }
  }
  if (wrong > 0) {
    const std::int64_t row = first_wrong / shape.row_samples();
    throw WrongAnswer(
        fmt::format("{} of {} values are too far from OpenCV's; the first, at x {}, y {} of frame {}, is {} "
                    "and should be {}",
                    format_count(wrong), format_count(shape.batch_samples()), first_wrong / 3 % shape.width,
                    row % shape.height, row / shape.height, found[first_wrong], right[first_wrong]));
  }
  return {std::sqrt(static_cast<double>(error_squares) /
                    static_cast<double>(std::max<std::int64_t>(right_squares, 1))),
          1.0 * largest};
}

}  // namespace photofinish
