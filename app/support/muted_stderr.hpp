// libjpeg and libpng print a warning each time they decode a flawed file, as many webcams and editors write
// them, and OpenCV cannot turn that off. The user has seen it once, when the file was read.
#pragma once

#include <cstdio>
#include <utility>

namespace photofinish {

/// While it lasts, what is printed to `stderr` is dropped. A copy of that pointer from before still prints.
class MutedStderr {
 public:
  MutedStderr() {
    if (std::FILE* const nowhere = std::fopen("/dev/null", "we")) usual_ = std::exchange(stderr, nowhere);
  }
  MutedStderr(const MutedStderr&) = delete;
  MutedStderr& operator=(const MutedStderr&) = delete;
  ~MutedStderr() {
    if (usual_ != nullptr) std::fclose(std::exchange(stderr, usual_));
  }

 private:
  std::FILE* usual_ = nullptr;
};

}  // namespace photofinish
