// libjpeg and libpng print a warning each time they decode a flawed file, as many webcams and editors write
// them, and OpenCV cannot turn that off. The user has seen it once, when the file was read.
#pragma once

#include <cstdio>

namespace photofinish {

/// While it lasts, what is printed to `stderr` is dropped. A copy of that pointer from before still prints.
class MutedStderr {
 public:
  MutedStderr() {
    // Never closed: a library that is loaded meanwhile, as nvJPEG is, may keep the pointer and use it at
    // exit.
    static std::FILE* const nowhere = std::fopen("/dev/null", "we");
    if (nowhere != nullptr) stderr = nowhere;
  }
  MutedStderr(const MutedStderr&) = delete;
  MutedStderr& operator=(const MutedStderr&) = delete;
  ~MutedStderr() { stderr = usual_; }

 private:
  std::FILE* usual_ = stderr;
};

}  // namespace photofinish
