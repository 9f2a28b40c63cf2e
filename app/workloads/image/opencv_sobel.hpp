// |gx| + |gy|, as an OpenCV user would write it.
#pragma once

#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

namespace photofinish {

/// Keeps its buffers from call to call, so that it allocates only in the first.
class OpenCvSobel {
 public:
  void operator()(const cv::Mat& in, cv::Mat& out) {
    if (in.channels() == 1) {
      cv::spatialGradient(in, gx_, gy_);
    } else {
      cv::Sobel(in, gx_, CV_16S, 1, 0);
      cv::Sobel(in, gy_, CV_16S, 0, 1);
    }
    cv::convertScaleAbs(gx_, across_);
    cv::convertScaleAbs(gy_, out);
    cv::add(across_, out, out);
  }

 private:
  cv::Mat gx_;
  cv::Mat gy_;
  cv::Mat across_;
};

}  // namespace photofinish
