// Users' images.
#include <gmock/gmock.h>

#include <limits>
#include <opencv2/core.hpp>
#include <opencv2/imgcodecs.hpp>

#include "app/workloads/image/image.hpp"
#include "photofinish/errors.hpp"
#include "tests/helpers/program.hpp"

namespace photofinish::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* quickly = " --variants cpu-openmp --profile";

class ImageFiles : public Program {
 protected:
  [[nodiscard]] UserImage through_file(const std::string& name, const cv::Mat& pixels) const {
    cv::imwrite(folder() / name, pixels);
    return read_image(folder() / name);
  }

  static std::vector<int> samples(const UserImage& image) {
    return {image.pixels.datastart, image.pixels.dataend};
  }

  static std::string jpeg_of(ImageShape shape, const std::vector<int>& settings = {}) {
    std::vector<std::uint8_t> file;
    cv::imencode(".jpg", draw_scene(shape, 1), file, settings);
    return {file.begin(), file.end()};
  }
};

TEST_F(ImageFiles, StretchATwelveBitScan) {
  const UserImage image = through_file("scan.tif", cv::Mat_<std::uint16_t>({1, 3}, {100, 1099, 4095}));
  EXPECT_THAT(samples(image), ElementsAre(0, 64, 255));
  EXPECT_EQ(image.conversion, "16-bit values from 100 to 4095 were scaled to 0-255; --depth 16 keeps them");
}

TEST_F(ImageFiles, SurviveConstantAndNanValues) {
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  EXPECT_THAT(samples(through_file("flat.png", cv::Mat_<std::uint16_t>({1, 2}, {7, 7}))),
              ElementsAre(128, 128));
  EXPECT_THAT(samples(through_file("some.tif", cv::Mat_<float>({1, 3}, {nan, -1, 1}))),
              ElementsAre(0, 0, 255));
  EXPECT_THAT(samples(through_file("all.tif", cv::Mat_<float>({1, 2}, {nan, nan}))), ElementsAre(128, 128));
}

TEST_F(ImageFiles, DropAlpha) {
  EXPECT_THAT(samples(through_file("clear.png", cv::Mat(1, 1, CV_8UC4, {1, 2, 3, 4}))), ElementsAre(1, 2, 3));
}

TEST_F(ImageFiles, AreTurnedAsExifSays) {
  using namespace std::string_literals;
  const std::string orientation_6 =
      "\xff\xe1\0\x22"
      "Exif\0\0MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0"s;
  write("portrait.jpg", jpeg_of({40, 24, 3}).insert(2, orientation_6));
  EXPECT_EQ(read_image(folder() / "portrait.jpg").pixels.size(), cv::Size(24, 40));
}

TEST_F(ImageFiles, AreRefusedIfCutShort) {
  const std::string thumbnail = jpeg_of({8, 8, 1});
  const std::size_t length = thumbnail.size() + 2;
  const std::string segment =
      std::string{'\xff', '\xe5', static_cast<char>(length / 256), static_cast<char>(length % 256)} +
      thumbnail;
  for (const std::string& whole :
       {jpeg_of({200, 200, 3}).insert(2, segment), jpeg_of({200, 200, 3}, {cv::IMWRITE_JPEG_PROGRESSIVE, 1}),
        jpeg_of({200, 200, 3}, {cv::IMWRITE_JPEG_RST_INTERVAL, 2})}) {
    write("whole.jpg", whole + "what a camera appends");
    EXPECT_EQ(read_image(folder() / "whole.jpg").pixels.size(), cv::Size(200, 200));
    for (const std::size_t kept : {std::size_t{5}, whole.size() / 2, whole.size() - 1}) {
      write("cut.jpg", whole.substr(0, kept));
      EXPECT_THAT([&] { read_image(folder() / "cut.jpg"); },
                  testing::ThrowsMessage<UsageError>(HasSubstr("cut short")))
          << kept;
    }
  }
  expect_refusal("run sobel --image cut.jpg", "'cut.jpg': the JPEG file is cut short");
}

TEST_F(ImageFiles, AreRefusedPastTheLimit) {
  write("huge.pgm", "P5\n40000 40000\n255\n");
  expect_refusal("run blur --image huge.pgm", "at most 2^30 pixels");
  expect_refusal("run resize --size 2000x1 --scale 1000", "2000000x1000 is over the limit");
}

TEST_F(ImageFiles, AreConvertedForAWorkloadOfOneKind) {
  cv::imwrite(folder() / "photo.png", draw_scene({20, 10, 3}, 1));
  const std::string race = std::string("run gray equalize --image photo.png") + quickly;
  EXPECT_THAT(run(race).err, HasSubstr("photo.png: converted from colour to grey for equalize\n"));
  const auto cases = record(race)["cases"];
  EXPECT_EQ(cases[0]["params"]["channels"], 3);
  EXPECT_EQ(cases[1]["params"]["channels"], 1);
  expect_refusal("run gray --channels 1", "does not fit gray; use 3");
}

}  // namespace
}  // namespace photofinish::test
