// From a camera to a network, on the card.
#include <opencv2/imgcodecs.hpp>

#include "app/images/image.hpp"
#include "app/support/random.hpp"
#include "build.hpp"
#include "tests/gpu/on_card.hpp"
#include "tests/helpers/program.hpp"

namespace photofinish::test {
namespace {

class GpuCamera : public OnCard<Program> {
 protected:
  [[nodiscard]] nlohmann::json race(const std::string& arguments) const {
    return record("run " + arguments + " --iterations 6 --cache warm --threads 2")["cases"][0];
  }
};

TEST_F(GpuCamera, FusesRawFramesWithAnyBytesInThem) {
  std::string bytes(std::size_t{2} * 960 * 540 * 3 / 2, 0);
  for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<char>(random_bits(7, i));
  write("cameras.nv12", bytes);
  const auto result = race(
      "pipeline --image cameras.nv12 --size 960x540 --batch 2 --fps 300 --resident out --variants "
      "gpu-tuned,gpu-fused,npp "
      "--stages nv12,letterbox:320x320,rgb,normalize:fp16");
  for (const char* name : {"gpu-tuned", "gpu-fused", "npp"})
    EXPECT_EQ(row(result, name)["status"], "ok") << name;
  EXPECT_EQ(row(result, "gpu-fused")["fused"], true);
  EXPECT_TRUE(row(result, "gpu-fused").contains("streams"));
}

TEST_F(GpuCamera, GivesNppABatchOfMoreRowsThanItsGridHas) {
  if (!build::has_npp) GTEST_SKIP() << "this build has no NPP";
  for (const std::string workload : {"gray", "rgb", "threshold"}) {
    for (const char* depth : {"8", "16", "32f"}) {
      const auto npp =
          row(race(workload + " --size 5x600 --batch 1000 --variants npp --depth " + depth), "npp");
      EXPECT_EQ(npp["status"], "ok") << workload << ", " << depth;
    }
  }
}

TEST_F(GpuCamera, DecodesEachKindOfJpegFile) {
  if (!build::has_nvjpeg) GTEST_SKIP() << "this build has no nvJPEG";
  std::filesystem::create_directory(folder() / "frames");
  for (int i = 0; i < 3; ++i)
    cv::imwrite(folder() / "frames" / (std::to_string(i) + ".jpg"), draw_scene({333, 201, i == 0 ? 1 : 3}, i),
                {cv::IMWRITE_JPEG_PROGRESSIVE, i % 2});
  const auto alone = row(race("jpeg --image frames --batch 4 --variants nvjpeg"), "nvjpeg");
  EXPECT_EQ(alone["status"], "ok") << alone["reason"];
  EXPECT_EQ(alone["timer"], "events");
  const auto fused =
      row(race("pipeline --size 642x362 --batch 3 --stages jpeg,letterbox:64,threshold --variants gpu-fused"),
          "gpu-fused");
  EXPECT_EQ(fused["status"], "ok") << fused["reason"];
  EXPECT_GT(fused["decode_ns"], 0);
}

TEST_F(GpuCamera, LosesOnlyItsRowToACmykFile) {
  if (!build::has_nvjpeg) GTEST_SKIP() << "this build has no nvJPEG";
  // One flat block of four components. Each Huffman table has a single code.
  using namespace std::string_literals;
  const std::string one_code = "\x01"s + std::string(16, 0);
  write("cmyk.jpg", "\xff\xd8\xff\xdb\0\x43\0"s + std::string(64, 1) +
                        "\xff\xc0\0\x14\x08\0\x08\0\x08\x04\x01\x11\0\x02\x11\0\x03\x11\0\x04\x11\0"s +
                        "\xff\xc4\0\x26\0"s + one_code + "\x10"s + one_code +
                        "\xff\xda\0\x0e\x04\x01\0\x02\0\x03\0\x04\0\0\x3f\0\0\xff\xd9"s);
  const auto result = race("jpeg --image cmyk.jpg");
  EXPECT_EQ(row(result, "opencv")["status"], "ok");
  EXPECT_EQ(row(result, "nvjpeg")["status"], "skipped");
  EXPECT_THAT(row(result, "nvjpeg")["reason"], testing::HasSubstr("cmyk.jpg"));
}

TEST_F(GpuCamera, LaunchesAUsersKernelForEachFrame) {
  ASSERT_EQ(shell("photofinish template custom > mine.cu").status, 0);
  EXPECT_EQ(row(race("custom --kernel mine.cu --size 75x50 --batch 3"), "user-mine")["status"], "ok");
  const auto chain = race(
      "pipeline --kernel mine.cu --size 76x50 --batch 3 --stages nv12,gray,custom,crop,normalize --variants "
      "gpu-fused,opencv");
  for (const char* name : {"gpu-fused", "opencv"}) EXPECT_EQ(row(chain, name)["status"], "ok") << name;
}

}  // namespace

}  // namespace photofinish::test
