// A module whose kernels call the patches, for as long as this lives.
#pragma once

#include "app/explain/counter/gpu/api.hpp"

namespace photofinish::explain::counter {

/// Neither end may be in a launch's callback, where it would wait for ever for the lock on the launch's
/// stream.
class PatchedModule {
 public:
  PatchedModule(CUcontext context, CUmodule module);
  PatchedModule(const PatchedModule&) = delete;
  PatchedModule& operator=(const PatchedModule&) = delete;
  ~PatchedModule();

  [[nodiscard]] SanitizerResult error() const { return error_; }

 private:
  CUmodule module_;
  SanitizerResult error_ = SANITIZER_SUCCESS;
};

}  // namespace photofinish::explain::counter
