// A folder or a list of files as the frames of a stream.
#include <fmt/format.h>

#include <numeric>
#include <opencv2/imgcodecs.hpp>
#include <thread>

#include "app/engine/frames/frames.hpp"
#include "app/images/user_frames.hpp"
#include "app/machine/host_side.hpp"
#include "tests/helpers/cases.hpp"
#include "tests/helpers/program.hpp"

namespace photofinish::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class FileStream : public Program {
 protected:
  /// Frame n is the scene at 1/n of its contrast, and has n as its first pixel.
  void save_frames(const std::vector<int>& numbers, int width = 40) const {
    std::filesystem::create_directory(folder() / "shots");
    for (const int number : numbers) {
      cv::Mat frame = draw_scene({width, 30, 1}, 1) / number;
      frame.data[0] = number;
      cv::imwrite(folder() / fmt::format("shots/f{}.png", number), frame);
    }
  }

  /// The rows cpu-serial and cpu-openmp on all frames. `after` follows each call of the first, or of its
  /// first stage.
  RaceResult race_with(const std::string& workload, const detail::Function& after,
                       std::optional<double> fps = {}) {
    ReadyCase ready(workload_named(workload), {.params = {{"image", folder() / "shots"}}});
    ready.variants.resize(2);
    detail::SetUp& set_up = ready.declared.stages.empty() ? ready.variants[0].set_up
                                                          : ready.declared.stages[0]->variants[0].set_up;
    set_up = [right = set_up, after](photofinish::Setup& setup) -> detail::Function {
      return [code = right(setup), after](const Call& call) {
        code(call);
        after(call);
      };
    };
    HostSide cpu(1 << 20);
    Observer nobody;
    return race_on_frames(ready.loaded, ready.declared.frame_files->names.size(), ready.variants, {&cpu},
                          {.stopping = {.iterations = 6}, .cache = CacheState::warm, .fps = fps}, nobody);
  }
};

int number_of(const Call& call) { return static_cast<int>(call.buffers[0][0]); }

TEST_F(FileStream, TakesAFolderInOrderFromItsRichestFrame) {
  save_frames({10, 9, 2, 30});
  cv::imwrite(folder() / "shots/f1.png", cv::Mat::zeros(30, 40, CV_8U));
  write("shots/notes.txt", "exposure 3 ms");
  write("shots/f5.png", read("shots/f2.png").substr(0, 60));
  const UserFrames frames = read_frames(folder() / "shots", {Depth::u8});
  std::vector<std::string> names;
  std::ranges::transform(frames.images, std::back_inserter(names), &UserImage::name);
  EXPECT_THAT(names, ElementsAre("f2.png", "f9.png", "f10.png", "f30.png", "f1.png"));
  EXPECT_THAT(frames.notes, ElementsAre("passed over notes.txt, which is no image",
                                        testing::StartsWith("passed over f5.png: it is damaged")));
}

TEST_F(FileStream, AVariantThatIsWrongOnOneFrameGetsNoTimeAndIsNobodysBaseline) {
  save_frames({1, 2, 3});
  for (const char* workload : {"blur", "pipeline"}) {
    const RaceResult raced = race_with(workload, [](const Call& call) {
      if (number_of(call) == 3) call.buffers[1][7] ^= std::byte{64};
    });
    EXPECT_EQ(raced.variants[0].status, Status::wrong) << workload;
    EXPECT_THAT(raced.variants[0].reason, testing::StartsWith("on the frame f3.png: "));
    EXPECT_FALSE(raced.variants[0].timing);
    const Timing other = raced.variants[1].timing.value();
    EXPECT_EQ(other.speedup.value().baseline, "cpu-openmp");
    EXPECT_TRUE(other.frame_ns);
  }
}

TEST_F(FileStream, APaceDealsOutTheFilesInTurn) {
  save_frames({1, 2, 3});
  std::vector<int> seen;
  // A call outlasts the period, so a search for the most streams ends after its one call to warm up.
  const auto note = [&](const Call& call) {
    seen.push_back(number_of(call));
    std::this_thread::sleep_for(std::chrono::milliseconds(3));
  };
  const Timing timing = race_with("blur", note, 500).variants[0].timing.value();
  if (timing.streams) seen.pop_back();
  const std::uint64_t frames = timing.paced.value().frames;
  ASSERT_GE(frames, 1);
  for (std::size_t i = 0; i <= frames; ++i) EXPECT_EQ(seen[seen.size() - 1 - frames + i], 1 + i % 3);
}

TEST_F(FileStream, TakesAShellsListAndReportsDecodingApart) {
  save_frames({1, 2, 3});
  const std::string options = " --variants opencv --iterations 6 --cache warm";
  const auto listed = record("run --image shots/*.png blur" + options)["cases"][0];
  EXPECT_EQ(listed["image"], "f1.png and 2 more");
  EXPECT_EQ(listed["frames"]["count"], 3);
  EXPECT_GT(listed["frames"]["decode_ns"]["median"], 0);
  EXPECT_GT(row(listed, "opencv")["frame_ns"]["median"], 0);

  ASSERT_EQ(run("run blur --image shots/ --json saved.json" + options).status, 0);
  const auto whole = nlohmann::json::parse(read("saved.json"))["cases"][0];
  EXPECT_EQ(whole["image"], "shots");
  EXPECT_EQ(whole["params"], listed["params"]);
  EXPECT_THAT(run("report saved.json").out, HasSubstr("decoding, 1 thread"));
  EXPECT_FALSE(record("run --image shots/f1.png blur" + options)["cases"][0].contains("frames"));
}

TEST_F(FileStream, TakesTheFirstOfManyFilesAndSaysSo) {
  std::vector<int> numbers(40);
  std::iota(numbers.begin(), numbers.end(), 1);
  save_frames(numbers);
  EXPECT_THAT(run("run threshold --image shots --variants opencv --iterations 1 --cache warm").out,
              HasSubstr("32 of the 40 frames"));
}

TEST_F(FileStream, RefusesWhatMakesNoStreamAndReplacesNoFrame) {
  save_frames({1});
  save_frames({2}, 50);
  expect_refusal("run blur --image shots", "give --size");
  EXPECT_EQ(
      record(
          "run blur --image shots --size 32 --variants opencv --iterations 1")["cases"][0]["frames"]["count"],
      2);
  expect_refusal("run blur --image shots/f1.png shots/f7.png", "shots/f7.png");
  expect_refusal("run blur --image .", "names no image");
  expect_refusal("run blur --image shots --size 32 --json shots/f2.png", "would replace an input");
  ASSERT_EQ(run("run blur --size 32 --variants opencv --iterations 1 --save-output out").status, 0);
  expect_refusal("run blur --image out/blur-32x32 --variants opencv --save-output out",
                 "would replace the input");
}

}  // namespace
}  // namespace photofinish::test
