// Holds an image against OpenCV's.
#pragma once

#include <opencv2/core/mat.hpp>

#include "app/workloads/kernel_form.hpp"

namespace photofinish {

struct ImageTolerance {
  int levels = 0;  ///< By how much a sample may differ.
  int margin = 0;  ///< The pixels along each edge that are not compared.
};

Judge image_judge(const cv::Mat& reference, ImageTolerance tolerance);

AnswerKey image_key(const cv::Mat& reference, int tolerance);

/// Any byte is a valid sample, so each is set 128 away from the right one.
void poison_image(const cv::Mat& reference, Bytes output);

}  // namespace photofinish
