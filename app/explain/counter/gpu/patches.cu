// The Sanitizer API makes a kernel call these functions: as a thread starts and ends, and before each access
// to memory. A warp to which one returns an error exits.
#include <sanitizer_patching.h>

#include "app/explain/counter/gpu/table.hpp"

#if __CUDA_ARCH__ >= 700  // For __match_any_sync().
#include "app/explain/counter/gpu/warp_request.cuh"

namespace photofinish::explain::counter {
namespace {

constexpr unsigned no_slot = ~0U;

__device__ Counter now_ns() {
  Counter time;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

__device__ unsigned hash_of(Counter key) { return key * 0x9e3779b97f4a7c15 >> 40; }

template <class T>
__device__ T load_fresh(const T& value) {
  return *static_cast<const volatile T*>(&value);
}

/// The key's place in a hash table. Zero is no key.
__device__ unsigned find_or_add(Counter* keys, unsigned size, Counter key) {
  constexpr unsigned most_steps = 256;
#pragma unroll 1
  for (unsigned step = 0; step < most_steps; ++step) {
    const unsigned place = (hash_of(key) + step) % size;
    const Counter found = keys[place] != 0 ? keys[place] : atomicCAS(&keys[place], 0, key);
    if (found == 0 || found == key) return place;
  }
  return no_slot;
}

__device__ bool is_out_of_time(Results& results) {
  const Counter start_ns = results.start_ns != 0 ? results.start_ns : load_fresh(results.start_ns);
  if (now_ns() < start_ns + results.settings.time_limit_ns) return false;
  results.timed_out = true;
  return true;
}

/// Returns whether this is the sector's first read, or its first write.
__device__ bool touch(Table& table, std::uint64_t sector, bool writes) {
  const unsigned page = find_or_add(table.page_keys, most_pages, 2 * (sector / page_sectors + 1) + writes);
  if (page == no_slot) {
    table.results.too_many_pages = true;
    return false;
  }
  unsigned& word = table.touched[page][sector % page_sectors / 32];
  const unsigned bit = 1U << sector % 32;
  return (word & bit) == 0 && (atomicOr(&word, bit) & bit) == 0;
}

/// A slice of the L2 cache does one operation at a time: on one sector, for at most one lane on each of its
/// addresses.
__device__ void queue_atomics(Results& results, const WarpRequest& request, unsigned slot) {
  const std::uint64_t sector = request.address / sector_bytes;
  const unsigned turn = request.rank_in(request.alike(request.address));
  const unsigned in_sector = request.alike(sector);
  const unsigned turns =
      __popc(request.lanes_where(request.is_first(sector * warp_threads + turn)) & in_sector);
  if (request.rank_in(in_sector) != 0) return;
  auto& bin = results.bins[hash_of(request.address / slice_bytes) % atomic_bins];
  atomicAdd(&bin.operations, turns);
  bin.slot = slot;
}

__device__ Tally<unsigned> measure(Table& table, const WarpRequest& request, Space space, AccessKind kind) {
  const bool is_atomic = kind == AccessKind::atomic;
  const unsigned group = request.lane / request.group_lanes(kind == AccessKind::load);
  Tally<unsigned> tally{1, static_cast<unsigned>(__popc(request.lanes))};
  tally.passes = request.passes(group, is_atomic);
  tally.ideal_passes = request.distinct(group);
  if (is_atomic) tally.same_address = request.distinct(request.rank_in(request.alike(request.address)));
  if (space == Space::shared) return tally;

  const std::uint64_t sector = request.address / sector_bytes;
  const bool owns_sector = request.is_first(sector);
  tally.sectors = __popc(request.lanes_where(owns_sector));
  tally.ideal_sectors = (request.distinct(request.address) * request.bytes + sector_bytes - 1) / sector_bytes;
  tally.cache_lines = request.distinct(request.address / 128);
  if (space == Space::global)
    tally.new_sectors =
        __popc(request.lanes_where(owns_sector && touch(table, sector, kind != AccessKind::load)));
  return tally;
}

__device__ void add(Tally<Counter>& sum, const Tally<unsigned>& more) {
  const auto add_one = [](Counter& to, unsigned count) {
    if (count != 0) atomicAdd(&to, count);
  };
  add_one(sum.requests, more.requests);
  add_one(sum.lanes, more.lanes);
  add_one(sum.sectors, more.sectors);
  add_one(sum.ideal_sectors, more.ideal_sectors);
  add_one(sum.cache_lines, more.cache_lines);
  add_one(sum.passes, more.passes);
  add_one(sum.ideal_passes, more.ideal_passes);
  add_one(sum.new_sectors, more.new_sectors);
  add_one(sum.same_address, more.same_address);
}

/// The first request at each level of waste is kept, for the picture of a warp.
__device__ void keep_sample(Slot& slot, const WarpRequest& request, const Tally<unsigned>& tally, Space space,
                            AccessKind kind) {
  const unsigned waste =
      space == Space::shared ? tally.passes / tally.ideal_passes : tally.sectors / tally.ideal_sectors;
  WarpSample& sample = slot.samples[min(31 - __clz(max(waste, 1)), waste_levels - 1)];
  const bool claims = request.leads() && sample.lanes == 0 && atomicCAS(&sample.lanes, 0, request.lanes) == 0;
  if (!request.from_leader(claims)) return;
  sample.addresses[request.lane] = request.address;
  slot.space = space;
  slot.kind = kind;
  slot.bytes = request.bytes;
}

/// Inlined: as a nested call, it makes warps exit in some kernels, such as those built with -G.
__device__ __forceinline__ SanitizerPatchResult count(Table& table, std::uint64_t pc, std::uint64_t address,
                                                      unsigned bytes, Space space, AccessKind kind) {
  Results& results = table.results;
  const WarpRequest request(address, bytes);
  if (request.lanes_where(is_out_of_time(results)) != 0) return SANITIZER_PATCH_ERROR;
  // An instruction's address is a multiple of 16, and a generic one may reach several spaces.
  const Counter key = pc + static_cast<unsigned>(space) + 1;
  const unsigned slot =
      request.from_leader(request.leads() ? find_or_add(results.keys, most_instructions, key) : 0);
  if (slot == no_slot) {
    results.too_many_instructions = true;
    return SANITIZER_PATCH_SUCCESS;
  }
  const Tally<unsigned> tally = measure(table, request, space, kind);
  keep_sample(results.slots[slot], request, tally, space, kind);
  if (kind == AccessKind::atomic && space == Space::global) queue_atomics(results, request, slot);
  unsigned multiprocessor;
  asm("mov.u32 %0, %%smid;" : "=r"(multiprocessor));
  if (request.leads()) add(results.slots[slot].tallies[multiprocessor % tally_copies], tally);
  __syncwarp(request.lanes);
  return SANITIZER_PATCH_SUCCESS;
}

__device__ SanitizerPatchResult count_access(void* table, std::uint64_t pc, std::uint64_t address,
                                             unsigned bytes, Space space, unsigned flags) {
  constexpr unsigned prefetch = 0x8;  // SANITIZER_MEMORY_DEVICE_FLAG_PREFETCH, which CUDA 12.1 lacks.
  if (table == nullptr || (flags & prefetch) != 0) return SANITIZER_PATCH_SUCCESS;
  const bool reads = (flags & SANITIZER_MEMORY_DEVICE_FLAG_READ) != 0;
  const bool writes = (flags & SANITIZER_MEMORY_DEVICE_FLAG_WRITE) != 0;
  const AccessKind kind = !writes ? AccessKind::load : reads ? AccessKind::atomic : AccessKind::store;
  return count(*static_cast<Table*>(table), pc, address, bytes, space, kind);
}

__device__ void add_own_lanes(Counter& threads) {
  const WarpRequest warp(0, 0);
  if (warp.leads()) atomicAdd(&threads, __popc(warp.lanes));
}

__device__ unsigned own_lane() { return WarpRequest(0, 0).lane; }

}  // namespace

#define PATCH extern "C" __device__ __noinline__ SanitizerPatchResult

PATCH on_thread_start(void* table, std::uint64_t /*pc*/) {
  if (table == nullptr) return SANITIZER_PATCH_SUCCESS;
  Results& results = static_cast<Table*>(table)->results;
  if (load_fresh(results.start_ns) == 0) {
    atomicCAS(&results.start_ns, 0, now_ns());
    asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(results.dynamic_shared_bytes));
  }
  const Counter block = blockIdx.x + gridDim.x * (blockIdx.y + Counter{gridDim.y} * blockIdx.z);
  const Counter stride = results.settings.block_stride;
  const bool runs = block % stride == stride / 2 && !is_out_of_time(results);
  if (runs) add_own_lanes(results.threads_started);
  return runs ? SANITIZER_PATCH_SUCCESS : SANITIZER_PATCH_ERROR;
}

PATCH on_thread_end(void* table, std::uint64_t /*pc*/) {
  if (table != nullptr) add_own_lanes(static_cast<Table*>(table)->results.threads_ended);
  return SANITIZER_PATCH_SUCCESS;
}

PATCH on_global(void* table, std::uint64_t pc, void* address, unsigned bytes, unsigned flags, const void*) {
  return count_access(table, pc, reinterpret_cast<std::uint64_t>(address), bytes, Space::global, flags);
}

PATCH on_shared(void* table, std::uint64_t pc, void* offset, unsigned bytes, unsigned flags, const void*) {
  return count_access(table, pc, reinterpret_cast<std::uint64_t>(offset), bytes, Space::shared, flags);
}

/// The lanes' local memory is interleaved, so that one index in all lanes is coalesced.
PATCH on_local(void* table, std::uint64_t pc, void* offset, unsigned bytes, unsigned flags, const void*) {
  const unsigned unit = max(bytes, 4);
  const std::uint64_t address =
      (reinterpret_cast<std::uint64_t>(offset) / unit * warp_threads + own_lane()) * unit;
  return count_access(table, pc, address, unit, Space::local, flags);
}

/// cp.async. It has no source where it only fills with zeros.
PATCH on_async_copy(void* table, std::uint64_t pc, void* from, unsigned to, unsigned bytes) {
  const unsigned lanes = __activemask();
  if (from != nullptr) on_global(table, pc, from, bytes, SANITIZER_MEMORY_DEVICE_FLAG_READ, nullptr);
  __syncwarp(lanes);
  return count_access(table, pc, to, bytes, Space::shared, SANITIZER_MEMORY_DEVICE_FLAG_WRITE);
}

/// ldmatrix and stmatrix: eight lanes give the rows of each matrix.
PATCH on_matrices(void* table, std::uint64_t pc, unsigned offset, unsigned bytes, unsigned flags,
                  unsigned matrices, const void*) {
  const unsigned lanes = __activemask();
  if (own_lane() < 8 * matrices) count_access(table, pc, offset, bytes, Space::shared, flags);
  __syncwarp(lanes);
  return SANITIZER_PATCH_SUCCESS;
}

/// A bulk copy has no patch, but the barrier on which it is waited for has.
PATCH on_async_barrier(void* table, std::uint64_t /*pc*/, void* /*barrier*/, unsigned /*kind*/,
                       unsigned /*data*/) {
  if (table == nullptr) return SANITIZER_PATCH_SUCCESS;
  Results& results = static_cast<Table*>(table)->results;
  if (!results.has_async_barriers) results.has_async_barriers = true;
  return is_out_of_time(results) ? SANITIZER_PATCH_ERROR : SANITIZER_PATCH_SUCCESS;
}

}  // namespace photofinish::explain::counter
#endif
