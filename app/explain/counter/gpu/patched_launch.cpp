#include "app/explain/counter/gpu/patched_launch.hpp"

#include <algorithm>

namespace photofinish::explain::counter {

namespace {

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

}  // namespace

PatchedLaunch::PatchedLaunch(const Sanitizer_LaunchData& launch, Settings settings, SanitizerResult patching)
    : launch_(launch), error_(patching) {
  const auto step = [&](auto function, auto... arguments) {
    if (error_ == SANITIZER_SUCCESS) error_ = function(arguments...);
  };
  std::uint64_t code_bytes = 0;
  step(SANITIZER(sanitizerStreamSynchronize), launch_.hStream);
  step(SANITIZER(sanitizerGetFunctionPcAndSize), launch_.module, launch_.functionName, &code_start_,
       &code_bytes);
  step(SANITIZER(sanitizerAlloc), launch_.context, reinterpret_cast<void**>(&table_), sizeof(Table));
  step(SANITIZER(sanitizerAllocHost), launch_.context, reinterpret_cast<void**>(&results_), sizeof(Results));
  if (error_ != SANITIZER_SUCCESS) return;
  results_->settings = settings;
  step(SANITIZER(sanitizerMemset), table_, 0, sizeof(Table), launch_.hStream);
  step(SANITIZER(sanitizerMemcpyHostToDeviceAsync), table_, results_, sizeof settings, launch_.hStream);
  step(SANITIZER(sanitizerSetCallbackData), launch_.function, table_);
}

PatchedLaunch::~PatchedLaunch() {
  if (table_ != nullptr) SANITIZER(sanitizerFree)(launch_.context, table_);
  if (results_ != nullptr) SANITIZER(sanitizerFreeHost)(launch_.context, results_);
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
  if (error_ != SANITIZER_SUCCESS) return {CountStatus::not_patched, error_};
  if (!ran || SANITIZER(sanitizerMemcpyDeviceToHost)(results_, table_, sizeof(Results), launch_.hStream) !=
                  SANITIZER_SUCCESS)
    return {CountStatus::faulted};
  if (results_->start_ns == 0) return {CountStatus::not_patched};
  KernelCounts counts{.other_accesses = results_->has_async_barriers,
                      .too_many_pages = results_->too_many_pages};
  describe(counts);
  if (results_->too_many_instructions) counts.status = CountStatus::too_many_instructions;
  if (results_->threads_ended < results_->threads_started) counts.status = CountStatus::ended_early;
  if (results_->timed_out) counts.status = CountStatus::timed_out;
  if (counts.status == CountStatus::counted) instructions = instructions_in(*results_, code_start_);
  return counts;
}

}  // namespace photofinish::explain::counter
