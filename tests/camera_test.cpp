// From a camera to a network: raw frames, JPEG files, batches and how many cameras fit, on the CPU.
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "app/images/encoded.hpp"
#include "app/support/random.hpp"
#include "app/workloads/image/jpeg_check.hpp"
#include "build.hpp"
#include "tests/helpers/cases.hpp"
#include "tests/helpers/program.hpp"

namespace photofinish::test {
namespace {

using testing::HasSubstr;

constexpr const char* briefly = " --iterations 6 --cache warm";

std::string random_bytes(std::size_t count) {
  std::string bytes(count, 0);
  for (std::size_t i = 0; i < count; ++i) bytes[i] = static_cast<char>(random_bits(7, i));
  return bytes;
}

cv::Mat answer_of(const ReadyCase& ready, ImageShape shape) {
  return as_mat(reinterpret_cast<const std::uint8_t*>(ready.loaded.right(1).data()), shape);
}

TEST(Letterbox, PutsTheOddPixelOfPaddingBelowOrRight) {
  for (const auto& [size, picture] :
       {std::pair(Size{100, 50}, cv::Rect(0, 5, 20, 10)), {Size{30, 70}, cv::Rect(5, 0, 9, 21)}}) {
    const ReadyCase ready(workload_named("letterbox"), {size, {{"to", "20x21"}}});
    cv::Mat right(21, 20, CV_8U, cv::Scalar(114));
    cv::resize(draw_scene({size[0], size[1], 1}, 1), right(picture), picture.size(), 0, 0,
               cv::INTER_LINEAR_EXACT);
    EXPECT_EQ(cv::norm(answer_of(ready, {20, 21, 1}), right), 0);
  }
}

TEST(Batches, HoldFramesThatAllDiffer) {
  const ReadyCase ready(workload_named("blur"), {Size{40, 30}, {{"batch", "3"}}});
  const cv::Mat frames = answer_of(ready, {40, 90, 1});
  cv::Mat last;
  cv::GaussianBlur(draw_scene({40, 30, 1}, 3), last, {5, 5}, 0);
  EXPECT_EQ(cv::norm(frames.rowRange(60, 90), last), 0);
  EXPECT_GT(cv::norm(frames.rowRange(30, 60), last), 0);
}

TEST(Ceilings, CountOnlyTheBytesThatAJobMustTouch) {
  const auto bytes_of = [](const char* stages) {
    return declare(workload_named("pipeline"), {Size{1920, 1080}, {{"stages", stages}, {"batch", "8"}}})
        .work()
        .bytes;
  };
  // A third of the rows of luma, and as many of chroma.
  EXPECT_EQ(bytes_of("nv12,letterbox:640x640,rgb,normalize:fp16"), 8 * (2 * 360 * 1920 + 640 * 640 * 3 * 2));
  EXPECT_EQ(bytes_of("blur:5,crop:60x10+34+7"), 8 * (64 * 14 + 600));
  EXPECT_EQ(bytes_of("equalize,crop:60x10+34+7"), 8 * (1920 * 1080 + 600));
}

TEST(Fusing, TakesEachRunOfStagesWithNoWindow) {
  const DeclaredCase declared = declare(
      workload_named("pipeline"),
      {Size{64, 64}, {{"stages", "nv12,crop,blur,rgb,blur,resize:2,gray,resize:0.7,resize:3,normalize"}}});
  std::vector<std::pair<std::size_t, std::size_t>> runs;
  runs.reserve(declared.fused_runs.size());
  for (const detail::FusedRun& run : declared.fused_runs) runs.emplace_back(run.first, run.count);
  EXPECT_THAT(runs, testing::ElementsAre(std::pair(0, 2), std::pair(5, 3), std::pair(8, 2)));
}

TEST_F(Program, AnswersHowManyCamerasFromRawFrames) {
  // Random bytes have luma below black, and colours that no pixel can show.
  write("cameras.NV12", random_bytes(std::size_t{3} * 96 * 54 * 3 / 2));
  const Outcome outcome =
      run(std::string(
              "run pipeline --image cameras.NV12 --size 96x54 --batch 4 --fps 200 --resident out --stages "
              "nv12,letterbox:32x32,rgb,normalize:fp16 --json run.json") +
          briefly);
  ASSERT_EQ(outcome.status, 0) << outcome.err << outcome.out;
  EXPECT_THAT(outcome.err, HasSubstr("the 3 frames are repeated"));
  EXPECT_THAT(outcome.out, HasSubstr("Of such cameras at 200 frames a second"));
  EXPECT_THAT(outcome.out, HasSubstr("frames/s"));
  const auto result = nlohmann::json::parse(read("run.json"))["cases"][0];
  EXPECT_EQ(result["work"]["frames"], 4);
  const auto opencv = row(result, "opencv");
  EXPECT_EQ(opencv["paced"]["frames"].get<int>() % 4, 0);
  const auto& streams = opencv["streams"];
  if (streams["count"] > 0) {
    EXPECT_EQ(streams["paced"]["frames"], 6 * streams["count"].get<int>());
    EXPECT_EQ(streams["paced"]["late_frames"], 0);
  }
  EXPECT_THAT(run("report run.json").out, HasSubstr("Of such cameras"));
}

TEST_F(Program, TellsARawFileTheLengthThatWouldFit) {
  write("short.yuv", random_bytes(1000));
  write("vga.nv12", random_bytes(std::size_t{640} * 480 * 3 / 2));
  expect_refusal("run nv12 --image short.yuv --size 20x20",
                 "it has 1,000 bytes, and 2 NV12 frames of 20x20 would have 1,200");
  expect_refusal("run nv12 --image vga.nv12 --size 1080p", "--size 640x480 would fit");
  expect_refusal("run nv12 --image vga.nv12", "give --size");
  expect_refusal("run blur --image vga.nv12 --size 640x480", "raw frames are for");
  expect_refusal("run nv12 --size 33x20", "even sides");
  expect_refusal("run pipeline --stages blur,nv12", "must be first");
  expect_refusal("run pipeline --size 64 --stages resize:0.5,crop:30x30+4+0", "which is 32x32 there");
  expect_refusal("run crop --area 30x30", "write it as WxH+X+Y");
  expect_refusal("run pipeline --stages normalize:fp8", "fp32 or fp16");
  expect_refusal("run blur --batch 0", "from 1 to 4096");
  expect_refusal("run blur --size 8k --batch 4096", "choose a smaller --size");
}

TEST_F(Program, TellsRawFilesFromImagesInOneFolder) {
  write("frames/a.yuv", random_bytes(600));
  write("frames/b.yuv", "BM" + random_bytes(598));  // As a BMP file starts.
  cv::imwrite(folder() / "frames/c.png", draw_scene({20, 20, 3}, 1));
  const Outcome images = run("run blur --image frames --variants opencv --profile");
  EXPECT_EQ(images.status, 0);
  EXPECT_THAT(images.err, HasSubstr("passed over a.yuv and b.yuv"));
  EXPECT_THAT(run("run nv12 --image frames --size 20x20 --variants opencv --profile").err,
              HasSubstr("takes 1 of the 2 frames"));
}

TEST_F(Program, DecodesAFolderOfJpegFilesInTheTime) {
  std::filesystem::create_directory(folder() / "frames");
  double file_bytes = 0;
  for (int i = 0; i < 3; ++i) {
    const std::filesystem::path path = folder() / "frames" / (std::to_string(i) + ".jpg");
    cv::imwrite(path, draw_scene({75, 50, i == 0 ? 1 : 3}, i), {cv::IMWRITE_JPEG_PROGRESSIVE, i % 2});
    file_bytes += static_cast<double>(std::filesystem::file_size(path));
  }
  const auto result = record(std::string("run pipeline --image frames --batch 3 --stages "
                                         "jpeg,letterbox:32,rgb --variants opencv,cpu-serial") +
                             briefly)["cases"][0];
  EXPECT_EQ(result["work"]["bytes"], file_bytes + 3 * 32 * 32 * 3);
  EXPECT_EQ(result["notes"], nlohmann::json::array({"0.jpg: converted from grey to colour"}));
  for (const char* name : {"opencv", "cpu-serial"})
    EXPECT_EQ(row(result, name)["decode_ns"], row(result, name)["stages"][0]["time_ns"]);
  EXPECT_THAT(run("run jpeg --image frames --size 64 --profile").err, HasSubstr("is encoded anew"));
}

TEST_F(Program, RacesAFlawedJpegFileAsItIsAndWarnsOnce) {
  const std::vector<std::uint8_t> file = to_jpeg(draw_scene({75, 50, 3}, 1));
  write("frames/webcam.jpg", std::string(file.begin(), file.end()).insert(file.size() - 2, 32, '\1'));
  for (const char* race : {"jpeg --image frames/webcam.jpg", "gray --image frames --variants opencv"}) {
    const Outcome outcome = run(std::string("run ") + race + briefly);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.err, testing::StartsWith("Corrupt JPEG data"));
    EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << outcome.err;
  }
}

TEST(JpegCheck, AllowsOtherUpsamplingAndNoOtherPicture) {
  constexpr ImageShape shape{200, 120, 3};
  const cv::Mat right = cv::imdecode(to_jpeg(draw_scene(shape, 1)), cv::IMREAD_COLOR);
  const auto passes = [&](const cv::Mat& found) {
    try {
      return judge_decoded(found.data, right.data, shape).max_abs_error > 0;
    } catch (const WrongAnswer&) {
      return false;
    }
  };
  EXPECT_TRUE(passes(right + cv::Scalar::all(jpeg_levels)));
  EXPECT_FALSE(passes(right + cv::Scalar::all(2 * jpeg_levels)));
  cv::Mat other;
  cv::cvtColor(right, other, cv::COLOR_BGR2RGB);
  EXPECT_FALSE(passes(other));
  other = right.clone();
  right.row(118).copyTo(other.row(119));
  EXPECT_FALSE(passes(other));
}

TEST_F(Program, KeepsThePaceInASweepOverBatches) {
  const Outcome outcome =
      run(std::string("run rgb --size 32 --batch 1..4 --fps 500 --variants opencv") + briefly);
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("rgb 32x32, colour, warm cache, batch 1 to batch 4"));
  EXPECT_THAT(outcome.out, HasSubstr("At 500 frames a second: the most cameras"));
}

TEST_F(Program, GivesAWorkloadFileTheUsersImage) {
  write("invert.cpp", R"(#include <photofinish/photofinish.hpp>
    void workload(photofinish::Case& c) {
      const auto bias = c.input<std::uint8_t>("bias", 1, [](std::size_t) { return 255; });
      const auto image = c.image("frame");
      const auto out = c.output<std::uint8_t>("out", {image.height, image.width, image.channels});
      c.reference("loop", [=](photofinish::Call call) {
        for (std::size_t i = 0; i < out.size(); ++i) call[out][i] = call[bias][0] - call[image.pixels][i];
      });
    })");
  std::filesystem::create_directory(folder() / "frames");
  const cv::Mat scene = draw_scene({31, 20, 3}, 5);
  cv::imwrite(folder() / "frames/a.png", scene);
  cv::imwrite(folder() / "frames/b.png", scene / 2);
  const auto result =
      record(std::string("run invert.cpp --image frames --save-output saved") + briefly)["cases"][0];
  EXPECT_EQ(result["frames"]["count"], 2);
  EXPECT_EQ(cv::norm(cv::imread(folder() / "saved/invert-31x20/loop.png"), ~scene), 0);
}

}  // namespace

}  // namespace photofinish::test
