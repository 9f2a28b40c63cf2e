// One launch of a kernel, with the patches in place.
#pragma once

#include <cstdint>
#include <vector>

#include "app/explain/counter/gpu/api.hpp"
#include "app/explain/counter/gpu/table.hpp"

namespace photofinish::explain::counter {

class PatchedLaunch {
 public:
  /// As the launch begins, in a module whose patching had that result.
  PatchedLaunch(const Sanitizer_LaunchData& launch, Settings settings, SanitizerResult patching);
  PatchedLaunch(const PatchedLaunch&) = delete;
  PatchedLaunch& operator=(const PatchedLaunch&) = delete;
  ~PatchedLaunch();

  /// Waits for the kernel.
  KernelCounts finish(std::vector<InstructionCounts>& instructions);

 private:
  void describe(KernelCounts& counts) const;

  Sanitizer_LaunchData launch_;
  std::uint64_t code_start_ = 0;
  Table* table_ = nullptr;
  Results* results_ = nullptr;  ///< In pinned host memory.
  SanitizerResult error_;
};

}  // namespace photofinish::explain::counter
