// The driver's functions, asked of the runtime. If it were linked, the program could not start without it.
#pragma once

#include <cuda_runtime_api.h>

namespace photofinish::kernels {

/// As it was in CUDA 12.0. Null if the driver lacks it.
template <class Function>
Function driver_function(const char* name) {
  void* function = nullptr;
#if CUDART_VERSION >= 12050
  cudaGetDriverEntryPointByVersion(name, &function, 12000, cudaEnableDefault);
#else
  cudaGetDriverEntryPoint(name, &function, cudaEnableDefault);
#endif
  return reinterpret_cast<Function>(function);
}

}  // namespace photofinish::kernels
