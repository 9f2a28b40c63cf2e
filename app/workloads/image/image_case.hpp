// What all image workloads share: where the input comes from, and how outputs are judged and saved.
#pragma once

#include "app/workloads/image/image.hpp"
#include "app/workloads/image/image_check.hpp"
#include "app/workloads/table.hpp"
#include "app/workloads/workload.hpp"
#include "kernels/image/image.hpp"

namespace photofinish {

/// OpenCV's way of doing the job: the reference, and the `opencv` variant. `out` comes with its size.
using OpenCvCall = std::function<void(const cv::Mat& in, cv::Mat& out)>;

struct ImageProblem : Setting {
  ImageShape in{};
  ImageShape out{};
  OpenCvCall opencv;
  cv::Mat reference;
  int safe_thread_rows = 0;  ///< With fewer for each of its threads, OpenCV may give a wrong answer.

  void halve() {
    const auto side = in.width > in.height ? &ImageShape::width : &ImageShape::height;
    in.*side -= in.*side / 2;
    out.*side -= out.*side / 2;
  }
};

struct Pixels {
  Pixels(const Operands& operands)  // Implicit, so that a lambda that takes these is a Call.
      : in(view_as<const std::uint8_t>(operands.inputs[0])),
        out(view_as<std::uint8_t>(operands.output)),
        scratch_bytes(operands.scratch) {}

  template <class T>
  [[nodiscard]] std::span<T> scratch() const {
    return view_as<T>(scratch_bytes);
  }

  std::span<const std::uint8_t> in;
  std::span<std::uint8_t> out;
  Bytes scratch_bytes;
};

struct ImageOperation {
  ImageShape in{};
  ImageShape out{};
  Params params;
  OpenCvCall opencv;
  int tolerance = 0;
  double input_reads = 1;  ///< How often even the best variant has to read the input.
  double sample_flops = 0;
  double sample_operations = 0;  ///< Roughly, of plain code, for each sample of the larger image.
  double sample_scratch_bytes = 0;
};

/// The shape of the input: as asked for, else the user's image's, else 4K.
ImageShape input_shape(const Request& request);

Case plan_image_case(const Request& request, const ImageOperation& operation,
                     const std::function<std::vector<Variant>(const cv::Mat& reference)>& variants);

template <class Problem>
Case plan_image_case(const Request& request, const ImageOperation& operation, const Table<Problem>& table,
                     const Problem& problem) {
  return plan_image_case(request, operation, [=](const cv::Mat& reference) {
    Problem whole = problem;
    whole.in = operation.in;
    whole.out = operation.out;
    whole.opencv = operation.opencv;
    whole.reference = reference;
    return variants_of(table, whole);
  });
}

Runner opencv_runner(const ImageProblem& problem);

/// NPP's borders and rounding are not OpenCV's, so it is checked away from the edges, within a limit.
Runner checked_loosely(Runner runner, const ImageProblem& problem, ImageTolerance tolerance);

/// Throws Unavailable if a block's tile is more than any kernel gets without asking.
void require_tile_fits(std::size_t bytes);
void require_window_tile_fits(kernels::PlainLaunch launch, int radius_x, int radius_y, int channels,
                              std::size_t sample_bytes = 1);

}  // namespace photofinish
