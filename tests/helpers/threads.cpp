// All tests run with the thread settings that the program makes. An OpenCV that is built with OpenMP lets
// teams shrink on a busy machine, and OpenBLAS then waits for ever for the threads that are missing.
#include <gtest/gtest.h>

#include "app/machine/thread_count.hpp"

namespace photofinish::test {
namespace {

class ProgramsThreads : public testing::Environment {
 public:
  void SetUp() override { threads_.emplace(std::nullopt); }
  void TearDown() override { threads_.reset(); }

 private:
  std::optional<ThreadCount> threads_;
};

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): there is no main() of ours to do it in
[[maybe_unused]] const testing::Environment* const programs_threads =
    testing::AddGlobalTestEnvironment(new ProgramsThreads);

}  // namespace
}  // namespace photofinish::test
