// Decoding JPEG files: libjpeg-turbo, through cv::imdecode, against nvJPEG.
#include <fmt/format.h>

#include <opencv2/imgcodecs.hpp>

#include "app/images/encoded.hpp"
#include "app/workloads/image/image_case.hpp"
#include "app/workloads/image/jpeg_check.hpp"

namespace photofinish {

void jpeg_workload(Case& c) {
  c.summary("JPEG files to colour; --image may be a folder of them");
  Images im = declare_input(c, encoded_as(Encoding::jpeg));
  declare_output(c, im, im.shape);
  c.bytes(im.file_bytes + static_cast<double>(im.output.size()));
  c.operations(im.for_each_sample(20));
  c.judge(im.output, [shape = im.shape](const Check<std::uint8_t>& check) {
    return judge_decoded(check.found, check.right, shape);
  });

  const auto decode = [](const cv::Mat& file, cv::Mat& out) {
    cv::imdecode(file, cv::IMREAD_COLOR | cv::IMREAD_IGNORE_ORIENTATION, &out);
  };
  c.cpu("cpu-serial", im.frame_by_frame([=](Call call) {
     cv::Mat out = as_mat(call[im.output], im.shape);
     decode(im.as_input(call[im.input]), out);
   })).summary("OpenCV's imdecode, on one thread");
  rows::opencv(c, im, "OpenCV's imdecode, which is libjpeg-turbo", decode);

  const auto nvjpeg = [=](Setup& setup) {
    std::vector<gpu::JpegFile> files(im.shape.frames);
    for (std::size_t i = 0; i < files.size(); ++i)
      files[i] = {im.files ? im.files->images[i % im.files->images.size()].name() : "the generated scene",
                  jpeg_in(setup[im.input] + i * (im.input.size() / files.size()))};
    setup.note(
        fmt::format("its time includes its work on the host and the upload of the files; checked to within "
                    "{} of OpenCV, and more where the colour changes",
                    jpeg_levels));
    setup.prepared.works_on_host = true;
    setup.prepared.alternatives = gpu::nvjpeg_decoders(files, im.shape, im.output);
    return setup.prepared.alternatives.front().call;
  };
  rows::gpu(c, "nvjpeg", rows::if_built<build::has_nvjpeg>(nvjpeg, "this build's CUDA toolkit has no nvJPEG"))
      .library()
      .summary("nvJPEG's nvjpegDecodeBatched, with its fastest back end");
}

}  // namespace photofinish
