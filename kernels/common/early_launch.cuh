// Hopper can start a kernel while the one before it still runs, and so hide the gap between two short ones.
// CUDA calls this programmatic dependent launch. It is only used within one call: the first kernel of each
// starts as usual, so that no call overlaps another.
#pragma once

#include "kernels/common/grid.cuh"

namespace photofinish::kernels {

/// The next kernel may start once every block has called this, or has ended.
__device__ __forceinline__ void let_next_kernel_start() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

/// A kernel that starts early calls this before it writes, or reads what the last kernel writes.
__device__ __forceinline__ void wait_for_last_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/// Graphs can hold such a launch from CUDA 12.3 on. Code for an older card would not wait.
template <class Kernel>
cudaLaunchAttribute early_start(Kernel kernel) {
  int driver = 0;
  cudaDriverGetVersion(&driver);
  const bool can = CUDART_VERSION >= 12030 && driver >= 12030 && compiled_architecture(kernel) >= 900;
  cudaLaunchAttribute early{.id = can ? cudaLaunchAttributeProgrammaticStreamSerialization
                                      : cudaLaunchAttributeIgnore};
  early.val.programmaticStreamSerializationAllowed = 1;
  return early;
}

template <class... Parameters, class... Arguments>
void launch_early(void (*kernel)(Parameters...), dim3 grid, dim3 block, Stream stream,
                  const Arguments&... arguments) {
  cudaLaunchAttribute early = early_start(kernel);
  const cudaLaunchConfig_t launch{grid, block, 0, stream, &early, 1};
  cudaLaunchKernelEx(&launch, kernel, arguments...);
}

}  // namespace photofinish::kernels
