// What one request of a warp costs, worked out by its own threads. __match_any_sync() gives each thread the
// lanes that hold the same value, so the lowest of those can stand for that value.
#pragma once

#include <cstdint>

#include "app/record/access.hpp"

namespace photofinish::explain::counter {

class WarpRequest {
 public:
  __device__ WarpRequest(std::uint64_t its_address, unsigned its_bytes)
      : address(its_address), bytes(its_bytes) {
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  }

  __device__ unsigned alike(std::uint64_t value) const {
    return __match_any_sync(lanes, static_cast<unsigned long long>(value));
  }
  /// How many of those lanes lie below this one.
  __device__ unsigned rank_in(unsigned some) const { return __popc(some & ((1U << lane) - 1)); }
  __device__ bool is_first(std::uint64_t value) const { return rank_in(alike(value)) == 0; }
  __device__ unsigned lanes_where(bool holds) const { return __ballot_sync(lanes, holds); }
  __device__ unsigned distinct(std::uint64_t value) const { return __popc(lanes_where(is_first(value))); }
  __device__ bool leads() const { return rank_in(lanes) == 0; }
  __device__ unsigned from_leader(unsigned value) const {
    return __shfl_sync(lanes, value, __ffs(lanes) - 1);
  }

  /// The lanes that the banks serve together: a warp for words, and a half or a quarter for wider accesses.
  /// Twice as many, if the lanes read in pairs.
  __device__ unsigned group_lanes(bool is_load) const {
    if (bytes <= bank_bytes) return warp_threads;
    const unsigned differing = lanes & ~alike(address);
    const bool paired = lanes_where((differing >> (lane ^ 1) & 1) != 0) == 0 ||
                        lanes_where((differing >> (lane ^ 2) & 1) != 0) == 0;
    return warp_threads * bank_bytes / bytes * (paired && is_load ? 2 : 1);
  }

  /// In a pass, each bank serves one word to any number of lanes; but only one atomic operation.
  __device__ unsigned passes(unsigned group, bool is_atomic) const {
    const unsigned unit = max(bytes, bank_bytes);
    const std::uint64_t word = address / unit;
    const unsigned bank = word % (shared_banks * bank_bytes / unit);
    const bool needs_a_turn = is_first(word * warp_threads + group) || is_atomic;
    const unsigned turn = rank_in(alike(bank * warp_threads + group) & lanes_where(needs_a_turn));
    return distinct((needs_a_turn ? turn : 0) * warp_threads + group);
  }

  const std::uint64_t address;
  const unsigned bytes;
  const unsigned lanes = __activemask();
  unsigned lane;
};

}  // namespace photofinish::explain::counter
