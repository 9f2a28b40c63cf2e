// |gx| + |gy|, as an OpenCV user would write it.
#pragma once

#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

namespace photofinish {

/// Keeps its buffers from call to call, so that it allocates only in the first.
class OpenCvSobel {
 public:
  void operator()(const cv::Mat& in, cv::Mat& out) {
    if (in.depth() != CV_8U) {
      cv::Sobel(in, gx_, CV_32F, 1, 0);
      cv::Sobel(in, gy_, CV_32F, 0, 1);
      cv::absdiff(gx_, cv::Scalar::all(0), gx_);
      cv::absdiff(gy_, cv::Scalar::all(0), gy_);
      return cv::add(gx_, gy_, out, cv::noArray(), in.depth());
    }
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
