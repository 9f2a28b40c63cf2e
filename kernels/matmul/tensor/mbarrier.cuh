// Hopper's barriers in shared memory, which count threads and bytes, and clusters of blocks that share them.
#pragma once

#include <cstdint>

#include "kernels/common/async_copy.cuh"

namespace photofinish::kernels {

/// A phase ends once enough threads have arrived and all bytes that they announced have landed.
class Barrier {
 public:
  __device__ __forceinline__ void start(int arrivals) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(address()), "r"(arrivals) : "memory");
  }

  __device__ __forceinline__ void arrive_and_expect(int bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(address()), "r"(bytes)
                 : "memory");
  }

  /// The address of this barrier's twin in a block of the cluster.
  [[nodiscard]] __device__ __forceinline__ uint32_t twin(int rank) const {
    uint32_t twin;
    asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(twin) : "r"(address()), "r"(rank));
    return twin;
  }

  __device__ __forceinline__ static void arrive_at(uint32_t twin) {
    asm volatile("mbarrier.arrive.shared::cluster.b64 _, [%0];" ::"r"(twin) : "memory");
  }

  /// Until the phase of this parity has ended. A wait of seconds is a deadlock, and fails the kernel.
  __device__ __forceinline__ void wait(int parity) {
    constexpr uint64_t timeout_ns = 5'000'000'000;
    asm volatile(
        "{ .reg .pred go; .reg .u64 since, waited;\n"
        "mbarrier.try_wait.parity.shared::cta.b64 go, [%0], %1;\n"
        "@go bra ENDED;\n"
        "mov.u64 since, %%globaltimer;\n"
        "AGAIN: mbarrier.try_wait.parity.shared::cta.b64 go, [%0], %1;\n"
        "@go bra ENDED;\n"
        "mov.u64 waited, %%globaltimer;\n"
        "sub.u64 waited, waited, since;\n"
        "setp.lt.s64 go, waited, %2;\n"
        "@go bra AGAIN;\n"
        "trap;\n"
        "ENDED: }" ::"r"(address()),
        "r"(parity), "n"(timeout_ns)
        : "memory");
  }

  [[nodiscard]] __device__ __forceinline__ uint32_t address() const { return shared_address(&state_); }

 private:
  uint64_t state_;
};

/// Also makes them visible to the copy engine and to the other blocks.
template <int Count>
__device__ __forceinline__ void start_all(Barrier (&barriers)[Count], int arrivals) {
#pragma unroll
  for (Barrier& barrier : barriers) barrier.start(arrivals);
  asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
}

/// A place in a ring of stages. The parity changes with each lap, as the phases of the stages' barriers do.
template <int Stages>
struct RingPlace {
  int stage = 0;
  int parity = 0;

  __device__ __forceinline__ void advance() {
    if (++stage < Stages) return;
    stage = 0;
    parity ^= 1;
  }
};

}  // namespace photofinish::kernels
