#pragma once

#include <optional>

namespace photofinish {

/// Gives OpenMP, OpenBLAS and OpenCV one number of threads, and at its end puts their own back.
class ThreadCount {
 public:
  /// By default, all that are allowed. Throws a UsageError if ulimit -v has no room for `count`.
  explicit ThreadCount(std::optional<int> count);
  ThreadCount(const ThreadCount&) = delete;
  ThreadCount& operator=(const ThreadCount&) = delete;
  ~ThreadCount();

  [[nodiscard]] int count() const { return count_; }

 private:
  struct Settings {
    int openblas;
    int opencv;
    int openmp;
    int openmp_is_dynamic;
  };
  static void apply(const Settings& settings);

  int count_;
  Settings before_;
};

}  // namespace photofinish
