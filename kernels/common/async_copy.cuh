// Copies from global to shared memory that bypass the registers and let the thread run on (cp.async).
// Before Ampere they are ordinary loads and stores, so the same code runs there without the overlap.
#pragma once

#include <cuda_runtime.h>

#include <type_traits>

namespace photofinish::kernels {

/// As PTX wants it: 32 bits, from the start of shared memory.
__device__ __forceinline__ unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

/// Starts a copy of 4 or 16 aligned bytes.
template <int Bytes>
__device__ __forceinline__ void copy_async(void* shared, const void* global) {
  static_assert(Bytes == 4 || Bytes == 16);
#if __CUDA_ARCH__ >= 800
  const unsigned to = shared_address(shared);
  if constexpr (Bytes == 16) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to), "l"(global) : "memory");
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(to), "l"(global) : "memory");
  }
#else
  using Unit = std::conditional_t<Bytes == 16, uint4, unsigned>;
  *static_cast<Unit*>(shared) = *static_cast<const Unit*>(global);
#endif
}

/// Copies 16 aligned bytes, or reads nothing and writes zeros. Needs Ampere.
__device__ __forceinline__ void copy_async_or_zero(void* shared, const void* global, bool copies) {
  asm volatile(
      "{ .reg .pred zero; setp.eq.b32 zero, %2, 0;\ncp.async.cg.shared.global.L2::128B [%0], [%1], 16, zero; "
      "}" ::"r"(shared_address(shared)),
      "l"(global), "r"(int{copies})
      : "memory");
}

/// Closes a group: the copies that this thread has started since the last one.
__device__ __forceinline__ void commit_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

/// Waits until at most `Pending` of this thread's groups are unfinished. Others' copies need a barrier too.
template <int Pending>
__device__ __forceinline__ void wait_for_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
#endif
}

}  // namespace photofinish::kernels
