// A program that runs twice must read the same input twice.
#pragma once

#include <atomic>
#include <thread>

#include "app/support/process.hpp"

namespace photofinish::explain {

/// While it lasts, what comes in on standard input is kept, and passed on to whoever reads that.
class ReplayedInput {
 public:
  ReplayedInput();
  ReplayedInput(const ReplayedInput&) = delete;
  ReplayedInput& operator=(const ReplayedInput&) = delete;
  ~ReplayedInput() { stop(); }

  /// An open file that has the input from its start. Nothing more is kept from now on.
  int rewound();

 private:
  void pass_on(int pipe_in);
  void stop();

  off_t start_;  ///< Negative for a pipe or a terminal, which cannot be rewound.
  MemoryFile kept_;
  int original_ = -1;
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

}  // namespace photofinish::explain
