// When each kernel and copy really ran, by the GPU's own timestamps. CUPTI hands those over in batches.
#include <array>
#include <bit>
#include <cstdlib>

#include "app/check/recorder/gpu/cupti.hpp"

namespace photofinish::check::recorder {
namespace {

// Each version of CUPTI adds to the end of these, so an old one's layout reads them all.
using KernelRecord = CUpti_ActivityKernel9;
using CopyRecord = CUpti_ActivityMemcpy5;
using PeerCopyRecord = CUpti_ActivityMemcpyPtoP4;
using FillRecord = CUpti_ActivityMemset4;
using OverheadRecord = CUpti_ActivityOverhead;

Event work_event(Event::Kind kind, const auto& record) {
  return {.kind = kind,
          .correlation = record.correlationId,
          .start_ns = static_cast<std::int64_t>(record.start),
          .end_ns = static_cast<std::int64_t>(record.end),
          .second = record.streamId};
}

void note_copy(const auto& record) {
  const auto on_host = [](int memory) {
    return memory == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE || memory == CUPTI_ACTIVITY_MEMORY_KIND_PINNED;
  };
  Event event = work_event(Event::Kind::copy, record);
  event.first = record.bytes;
  if (on_host(record.srcKind)) event.status |= from_host;
  if (on_host(record.dstKind)) event.status |= to_host;
  if (record.srcKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE ||
      record.dstKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE)
    event.status |= pageable_end;
  log_event(event);
}

void note_overhead(const OverheadRecord& record) {
  // CUPTI_ACTIVITY_OVERHEAD_...; older headers lack the later names.
  constexpr int compiler = 1;
  constexpr int module_loading = 4 << 16;
  constexpr int function_loading = 5 << 16;
  constexpr int queue_full = 6 << 16;
  const int kind = record.overheadKind;
  const bool loads = kind == compiler || kind == module_loading || kind == function_loading;
  if (kind == queue_full) return;
  log_event({.kind = loads ? Event::Kind::loading : Event::Kind::watching,
             .start_ns = static_cast<std::int64_t>(record.start),
             .end_ns = static_cast<std::int64_t>(record.end)});
}

void note_activity(const CUpti_Activity* record) {
  if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
    const auto& kernel = *reinterpret_cast<const KernelRecord*>(record);
    Event event = work_event(Event::Kind::kernel, kernel);
    event.text = log_text(kernel.name != nullptr ? kernel.name : "");
    PackedLaunch launch{static_cast<std::uint32_t>(kernel.gridX), static_cast<std::uint16_t>(kernel.gridY),
                        static_cast<std::uint16_t>(kernel.gridZ), kernel.streamId};
    launch.block_x = kernel.blockX;
    launch.block_y = kernel.blockY;
    launch.block_z = kernel.blockZ;
    const auto words = std::bit_cast<std::array<std::uint64_t, 2>>(launch);
    event.first = words[0];
    event.second = words[1];
    log_event(event);
  } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
    note_copy(*reinterpret_cast<const CopyRecord*>(record));
  } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY2) {
    note_copy(*reinterpret_cast<const PeerCopyRecord*>(record));
  } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET) {
    log_event(work_event(Event::Kind::fill, *reinterpret_cast<const FillRecord*>(record)));
  } else if (record->kind == CUPTI_ACTIVITY_KIND_OVERHEAD) {
    note_overhead(*reinterpret_cast<const OverheadRecord*>(record));
  }
}

void give_buffer(std::uint8_t** buffer, std::size_t* bytes, std::size_t* most_records) {
  *bytes = std::size_t{1} << 20;
  *buffer = static_cast<std::uint8_t*>(std::malloc(*bytes));
  *most_records = 0;  // As many as fit.
}

void take_buffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer, std::size_t /*bytes*/,
                 std::size_t filled_bytes) {
  CUpti_Activity* record = nullptr;
  while (CUPTI(cuptiActivityGetNextRecord)(buffer, filled_bytes, &record) == CUPTI_SUCCESS)
    note_activity(record);
  std::free(buffer);
}

}  // namespace

CUptiResult watch_work() {
  CUptiResult status =
      CUPTI(cuptiActivityRegisterTimestampCallback)([] { return static_cast<std::uint64_t>(now_ns()); });
  if (status == CUPTI_SUCCESS) status = CUPTI(cuptiActivityRegisterCallbacks)(give_buffer, take_buffer);
  for (const CUpti_ActivityKind kind :
       {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2,
        CUPTI_ACTIVITY_KIND_MEMSET, CUPTI_ACTIVITY_KIND_OVERHEAD}) {
    if (status == CUPTI_SUCCESS) status = CUPTI(cuptiActivityEnable)(kind);
  }
  return status;
}

}  // namespace photofinish::check::recorder
