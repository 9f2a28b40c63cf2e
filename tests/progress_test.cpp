// The progress bar.
#include <gtest/gtest.h>

#include "app/report/progress.hpp"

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

}  // namespace

}  // namespace photofinish::test
