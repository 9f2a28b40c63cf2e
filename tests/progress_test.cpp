// Standard error during a race: the progress bar, and its muting.
#include <gtest/gtest.h>

#include "app/report/progress.hpp"
#include "app/support/muted_stderr.hpp"

namespace photofinish::test {
namespace {

TEST(Progress, FollowsTheTimeThatIsLeftAndNeverGoesBack) {
  StepClock step(100);
  step.expect(10, 100);
  EXPECT_DOUBLE_EQ(step.share_done(101), 0.1);
  step.expect(2, 106);
  EXPECT_DOUBLE_EQ(step.share_done(106), 0.75);
  step.expect(50, 107);
  EXPECT_DOUBLE_EQ(step.share_done(107), 0.75);
  EXPECT_LT(step.share_done(1000), 1);
}

// nvJPEG keeps the stream that it finds when it is loaded, and flushes it at exit.
TEST(MutedStderr, LeavesTheMutedStreamOpen) {
  std::FILE* const usual = stderr;
  std::FILE* kept = nullptr;
  {
    const MutedStderr muted;
    kept = stderr;
  }
  EXPECT_EQ(stderr, usual);
  EXPECT_NE(kept, usual);
  EXPECT_GE(fileno(kept), 0);
}

}  // namespace

}  // namespace photofinish::test
