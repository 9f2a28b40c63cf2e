#include "app/explain/counter/gpu/patched_module.hpp"

#include <array>
#include <set>
#include <utility>

namespace photofinish::explain::counter {

extern "C" const char photofinish_patches[];  // patches.cu, compiled. CMake builds it into this library.

constexpr std::array patches{std::pair(SANITIZER_INSTRUCTION_BLOCK_ENTER, "on_thread_start"),
                             std::pair(SANITIZER_INSTRUCTION_BLOCK_EXIT, "on_thread_end"),
                             std::pair(SANITIZER_INSTRUCTION_GLOBAL_MEMORY_ACCESS, "on_global"),
                             std::pair(SANITIZER_INSTRUCTION_SHARED_MEMORY_ACCESS, "on_shared"),
                             std::pair(SANITIZER_INSTRUCTION_LOCAL_MEMORY_ACCESS, "on_local"),
                             std::pair(SANITIZER_INSTRUCTION_MEMCPY_ASYNC, "on_async_copy"),
                             std::pair(SANITIZER_INSTRUCTION_MATRIX_MEMORY_ACCESS, "on_matrices"),
                             std::pair(SANITIZER_INSTRUCTION_CUDA_BARRIER, "on_async_barrier")};

PatchedModule::PatchedModule(CUcontext context, CUmodule module) : module_(module) {
  static std::set<CUcontext> contexts_with_patches;
  if (contexts_with_patches.insert(context).second)
    error_ = SANITIZER(sanitizerAddPatches)(static_cast<const void*>(photofinish_patches), context);
  for (const auto& [instruction, name] : patches) {
    if (error_ == SANITIZER_SUCCESS)
      error_ = SANITIZER(sanitizerPatchInstructions)(instruction, module, name);
  }
  if (error_ == SANITIZER_SUCCESS) error_ = SANITIZER(sanitizerPatchModule)(module);
}

PatchedModule::~PatchedModule() { SANITIZER(sanitizerUnpatchModule)(module_); }

}  // namespace photofinish::explain::counter
