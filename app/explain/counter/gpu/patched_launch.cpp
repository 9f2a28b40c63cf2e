#include "app/explain/counter/gpu/patched_launch.hpp"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <set>
#include <utility>

namespace photofinish::explain::counter {

extern "C" const char photofinish_patches[];  // patches.cu, compiled. CMake builds it into this library.

namespace {

constexpr std::array patches{std::pair(SANITIZER_INSTRUCTION_BLOCK_ENTER, "on_block_start"),
                             std::pair(SANITIZER_INSTRUCTION_GLOBAL_MEMORY_ACCESS, "on_global"),
                             std::pair(SANITIZER_INSTRUCTION_SHARED_MEMORY_ACCESS, "on_shared"),
                             std::pair(SANITIZER_INSTRUCTION_LOCAL_MEMORY_ACCESS, "on_local"),
                             std::pair(SANITIZER_INSTRUCTION_MEMCPY_ASYNC, "on_async_copy"),
                             std::pair(SANITIZER_INSTRUCTION_MATRIX_MEMORY_ACCESS, "on_matrices"),
                             std::pair(SANITIZER_INSTRUCTION_CUDA_BARRIER, "on_async_barrier")};

InstructionCounts summed(const Slot& slot) {
  InstructionCounts counts{.space = slot.space, .kind = slot.kind, .bytes = slot.bytes};
  Tally<double>& sum = counts.tally;
  for (const Tally<Counter>& part : slot.tallies) {
    sum.requests += static_cast<double>(part.requests);
    sum.lanes += static_cast<double>(part.lanes);
    sum.sectors += static_cast<double>(part.sectors);
    sum.ideal_sectors += static_cast<double>(part.ideal_sectors);
    sum.cache_lines += static_cast<double>(part.cache_lines);
    sum.passes += static_cast<double>(part.passes);
    sum.ideal_passes += static_cast<double>(part.ideal_passes);
    sum.new_sectors += static_cast<double>(part.new_sectors);
    sum.same_address += static_cast<double>(part.same_address);
  }
  std::ranges::copy(slot.samples, counts.samples.begin());
  return counts;
}

std::vector<InstructionCounts> instructions_in(const Results& results, std::uint64_t code_start) {
  const auto by_operations = [](const auto& bin) { return bin.operations; };
  const auto [quietest, busiest] = std::ranges::minmax(results.bins, {}, by_operations);
  std::vector<InstructionCounts> instructions;
  for (unsigned i = 0; i < most_instructions; ++i) {
    if (results.keys[i] == 0) continue;
    InstructionCounts& counts = instructions.emplace_back(summed(results.slots[i]));
    counts.offset = results.keys[i] / 16 * 16 - code_start;
    // Addresses that share a bin do not queue together.
    if (i == busiest.slot)
      counts.longest_queue = static_cast<double>(busiest.operations - quietest.operations);
  }
  std::ranges::sort(instructions, {}, &InstructionCounts::offset);
  return instructions;
}

/// The patches end a kernel that is out of time, unless it waits without touching memory.
void kill_unless_ended(sem_t& ended, Counter time_limit_ns) {
  constexpr int grace_s = 10;
  timespec deadline{};
  clock_gettime(CLOCK_REALTIME, &deadline);
  deadline.tv_sec += grace_s + static_cast<time_t>(time_limit_ns / 1'000'000'000);
  while (sem_timedwait(&ended, &deadline) != 0) {
    if (errno != EINTR) std::raise(SIGKILL);
  }
}

}  // namespace

PatchedLaunch::PatchedLaunch(const Sanitizer_LaunchData& launch, Settings settings) : launch_(launch) {
  sem_init(&ended_, 0, 0);
  watchdog_ = std::thread(kill_unless_ended, std::ref(ended_), settings.time_limit_ns);
  error_ = patch(settings);
}

PatchedLaunch::~PatchedLaunch() {
  if (table_ != nullptr) SANITIZER(sanitizerFree)(launch_.context, table_);
  if (results_ != nullptr) SANITIZER(sanitizerFreeHost)(launch_.context, results_);
  sem_post(&ended_);
  watchdog_.join();
  sem_destroy(&ended_);
}

SanitizerResult PatchedLaunch::patch(Settings settings) {
  static std::set<CUcontext> contexts_with_patches;
  SanitizerResult result = SANITIZER_SUCCESS;
  const auto step = [&](auto function, auto... arguments) {
    if (result == SANITIZER_SUCCESS) result = function(arguments...);
  };
  std::uint64_t code_bytes = 0;
  step(SANITIZER(sanitizerStreamSynchronize), launch_.hStream);
  if (contexts_with_patches.insert(launch_.context).second)
    step(SANITIZER(sanitizerAddPatches), static_cast<const void*>(photofinish_patches), launch_.context);
  step(SANITIZER(sanitizerGetFunctionPcAndSize), launch_.module, launch_.functionName, &code_start_,
       &code_bytes);
  step(SANITIZER(sanitizerAlloc), launch_.context, reinterpret_cast<void**>(&table_), sizeof(Table));
  step(SANITIZER(sanitizerAllocHost), launch_.context, reinterpret_cast<void**>(&results_), sizeof(Results));
  if (result != SANITIZER_SUCCESS) return result;
  results_->settings = settings;
  step(SANITIZER(sanitizerMemset), table_, 0, sizeof(Table), launch_.hStream);
  step(SANITIZER(sanitizerMemcpyHostToDeviceAsync), table_, results_, sizeof settings, launch_.hStream);
  for (const auto& [instruction, name] : patches)
    step(SANITIZER(sanitizerPatchInstructions), instruction, launch_.module, name);
  step(SANITIZER(sanitizerPatchModule), launch_.module);
  step(SANITIZER(sanitizerSetCallbackData), launch_.function, table_);
  return result;
}

void PatchedLaunch::describe(KernelCounts& counts) const {
  DRIVER(cuFuncGetAttribute)(&counts.registers, CU_FUNC_ATTRIBUTE_NUM_REGS, launch_.function);
  DRIVER(cuFuncGetAttribute)(&counts.shared_bytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, launch_.function);
  DRIVER(cuFuncGetAttribute)(&counts.local_bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, launch_.function);
  counts.shared_bytes += static_cast<int>(results_->dynamic_shared_bytes);
  const auto threads = static_cast<int>(launch_.blockDim_x * launch_.blockDim_y * launch_.blockDim_z);
  DRIVER(cuOccupancyMaxActiveBlocksPerMultiprocessor)(&counts.resident_blocks, launch_.function, threads,
                                                      results_->dynamic_shared_bytes);
}

KernelCounts PatchedLaunch::finish(std::vector<InstructionCounts>& instructions) {
  const bool ran = SANITIZER(sanitizerStreamSynchronize)(launch_.hStream) == SANITIZER_SUCCESS;
  SANITIZER(sanitizerSetCallbackData)(launch_.function, nullptr);
  SANITIZER(sanitizerUnpatchModule)(launch_.module);
  if (error_ != SANITIZER_SUCCESS) return {CountStatus::not_patched, error_};
  if (!ran || SANITIZER(sanitizerMemcpyDeviceToHost)(results_, table_, sizeof(Results), launch_.hStream) !=
                  SANITIZER_SUCCESS)
    return {CountStatus::faulted};
  if (results_->start_ns == 0) return {CountStatus::not_patched};
  KernelCounts counts{.other_accesses = results_->has_async_barriers,
                      .too_many_pages = results_->too_many_pages};
  describe(counts);
  if (results_->too_many_instructions) counts.status = CountStatus::too_many_instructions;
  if (results_->timed_out) counts.status = CountStatus::timed_out;
  if (counts.status == CountStatus::counted) instructions = instructions_in(*results_, code_start_);
  return counts;
}

}  // namespace photofinish::explain::counter
