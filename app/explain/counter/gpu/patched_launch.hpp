// One launch of a kernel, with the patches in place.
#pragma once

#include <semaphore.h>

#include <cstdint>
#include <thread>
#include <vector>

#include "app/explain/counter/gpu/api.hpp"
#include "app/explain/counter/gpu/table.hpp"

namespace photofinish::explain::counter {

class PatchedLaunch {
 public:
  /// As the launch begins. If it does not end soon after its time limit, the process is killed.
  PatchedLaunch(const Sanitizer_LaunchData& launch, Settings settings);
  PatchedLaunch(const PatchedLaunch&) = delete;
  PatchedLaunch& operator=(const PatchedLaunch&) = delete;
  ~PatchedLaunch();

  /// Waits for the kernel, and takes the patches out again.
  KernelCounts finish(std::vector<InstructionCounts>& instructions);

 private:
  SanitizerResult patch(Settings settings);
  void describe(KernelCounts& counts) const;

  Sanitizer_LaunchData launch_;
  std::uint64_t code_start_ = 0;
  Table* table_ = nullptr;
  Results* results_ = nullptr;  ///< In pinned host memory.
  SanitizerResult error_ = SANITIZER_SUCCESS;
  sem_t ended_{};
  std::thread watchdog_;
};

}  // namespace photofinish::explain::counter
