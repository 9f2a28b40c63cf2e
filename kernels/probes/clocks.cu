// Kernels that only wait. Each gives up by the card's own clock, so none can hang it.
#include <cuda_runtime.h>

#include "kernels/probes/probes.hpp"

namespace photofinish::kernels {
namespace {

__device__ __forceinline__ uint64_t card_time_ns() {
  uint64_t now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

__global__ void empty() {}

__global__ void spin_for(uint64_t duration_ns) {
  const uint64_t start = card_time_ns();
  while (card_time_ns() - start < duration_ns) {
  }
}

__global__ void spin_at_random(uint32_t seed) {
  constexpr uint32_t large_prime = 2654435761, most_cycles = 20'000;
  uint32_t hash = (seed + blockIdx.x) * large_prime;
  hash = (hash ^ hash >> 15) * large_prime;
  const long long end = clock64() + (hash >> 8) % most_cycles;
  while (clock64() < end) {
  }
}

__global__ void spin_and_read(uint64_t duration_ns, SpinReading* reading) {
  // The clock moves in steps, of a microsecond on some cards. Starting on one makes the reading exact.
  const uint64_t before = card_time_ns();
  uint64_t now = before;
  while (now == before) now = card_time_ns();

  const uint64_t start = now;
  const long long first_cycle = clock64();
  uint64_t longest_gap = 0;
  while (now - start < duration_ns) {
    const uint64_t previous = now;
    now = card_time_ns();
    longest_gap = max(longest_gap, now - previous);
  }
  *reading = {now - start, static_cast<uint64_t>(clock64() - first_cycle), longest_gap};
}

__global__ void hold(volatile Gate* gate, uint64_t timeout_ns) {
  const uint64_t start = card_time_ns();
  while (gate->open == 0) {
    if (card_time_ns() - start > timeout_ns) {
      gate->timed_out = 1;
      return;
    }
  }
}

}  // namespace

void launch_empty(Stream stream) { empty<<<1, 1, 0, stream>>>(); }

void deal_at_random(uint32_t seed, Stream stream) {
  constexpr int blocks = 1000, threads = 1024;  // An SM holds two such blocks at most.
  spin_at_random<<<blocks, threads, 0, stream>>>(seed);
}

void spin(uint64_t duration_ns, SpinReading* reading, Stream stream) {
  if (reading == nullptr) {
    spin_for<<<1, 1, 0, stream>>>(duration_ns);
  } else {
    spin_and_read<<<1, 1, 0, stream>>>(duration_ns, reading);
  }
}

void wait_at_gate(Gate* gate, uint64_t timeout_ns, Stream stream) {
  hold<<<1, 1, 0, stream>>>(gate, timeout_ns);
}

}  // namespace photofinish::kernels
