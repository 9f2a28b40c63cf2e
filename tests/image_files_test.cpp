// Users' images.
#include <gmock/gmock.h>

#include <limits>
#include <opencv2/core.hpp>
#include <opencv2/imgcodecs.hpp>

#include "app/images/image.hpp"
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
    return read_image(pages_of(folder() / name).at(0), Depth::u8);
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
  EXPECT_EQ(image.conversion, "16-bit values from 100 to 4095 were scaled to 0-255");
}

TEST_F(ImageFiles, SurviveConstantAndNanValues) {
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  EXPECT_THAT(samples(through_file("flat.png", cv::Mat_<std::uint16_t>({1, 2}, {7, 7}))),
              ElementsAre(128, 128));
  EXPECT_THAT(samples(through_file("some.tif", cv::Mat_<float>({1, 3}, {nan, -1, 1}))),
              ElementsAre(0, 0, 255));
  EXPECT_THAT(samples(through_file("all.tif", cv::Mat_<float>({1, 2}, {nan, nan}))), ElementsAre(128, 128));
}

TEST_F(ImageFiles, RaceAtTheirOwnDepthWhereTheJobHasIt) {
  cv::imwrite(folder() / "scan.png", draw_scene({40, 30, 1, Depth::u16}, 1) / 16);
  const auto depths = [&](const std::string& job) {
    std::vector<std::string> found;
    const auto cases = record("run --image scan.png " + job + quickly)["cases"];
    for (const auto& result : cases) found.push_back(result["params"].value("depth", "8"));
    return found;
  };
  EXPECT_THAT(depths("blur equalize median --param window=5,7"), ElementsAre("16", "16", "8", "16", "8"));
  EXPECT_THAT(depths("blur --depth 8"), ElementsAre("8"));
  EXPECT_THAT(depths("pipeline --param stages=blur,equalize"), ElementsAre("16", "8"));
  expect_refusal("run pipeline --image scan.png --stages threshold:70000", "from 0 to 65534");
}

TEST_F(ImageFiles, GetAThresholdThatLeavesBlackAndWhite) {
  cv::Mat scan = draw_scene({40, 30, 1, Depth::u16}, 1) / 16;
  scan.at<std::uint16_t>(3, 3) = 65535;  // A hot pixel.
  cv::imwrite(folder() / "scan.png", scan);
  cv::imwrite(folder() / "bright.png", scan + 20'000);
  cv::imwrite(folder() / "map.tif", draw_scene({40, 30, 1, Depth::f32}, 1) * 500 + 1000);
  for (const std::string job :
       {"threshold --image scan.png", "threshold --image map.tif", "pipeline --image scan.png",
        "pipeline --stages sobel,threshold --image bright.png"}) {
    ASSERT_EQ(shell("rm -rf out; photofinish run " + job + quickly +
                    " --save-output out && mv out/*/cpu-openmp.* mask")
                  .status,
              0);
    const cv::Mat mask = cv::imread(folder() / "mask", cv::IMREAD_UNCHANGED);
    EXPECT_THAT(cv::countNonZero(mask), testing::AllOf(testing::Gt(60), testing::Lt(1140))) << job;
  }
  cv::imwrite(folder() / "photo.png", draw_scene({40, 30, 1}, 1));
  EXPECT_EQ(record(std::string("run threshold --image photo.png") + quickly)["cases"][0]["params"]["level"],
            127);
}

TEST_F(ImageFiles, HaveTheirNoDataValuesFilledIn) {
  cv::Mat map = draw_scene({40, 30, 1, Depth::f32}, 1) + 5;
  map.rowRange(0, 9) = -std::numeric_limits<float>::max();
  map.at<float>(20, 20) = 9.97e36F;
  cv::imwrite(folder() / "map.tif", map);
  const UserImage image = read_image(pages_of(folder() / "map.tif").at(0));
  EXPECT_TRUE(cv::checkRange(image.pixels, true, nullptr, 5, 6.001));
  EXPECT_THAT(image.conversion.value_or(""),
              testing::StartsWith("361 no-data samples became its lowest value, 5"));
  const Outcome outcome =
      run("run blur sobel convolve resize --image map.tif --variants cpu-openmp,opencv --profile");
  EXPECT_EQ(outcome.status, 0) << outcome.out;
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
  EXPECT_EQ(read_image({folder() / "portrait.jpg"}).pixels.size(), cv::Size(24, 40));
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
    EXPECT_EQ(read_image({folder() / "whole.jpg"}).pixels.size(), cv::Size(200, 200));
    for (const std::size_t kept : {std::size_t{5}, whole.size() / 2, whole.size() - 1}) {
      write("cut.jpg", whole.substr(0, kept));
      EXPECT_THAT([&] { read_image({folder() / "cut.jpg"}); },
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
