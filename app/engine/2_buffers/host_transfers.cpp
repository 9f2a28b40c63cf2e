#include "app/engine/2_buffers/host_transfers.hpp"

#include <algorithm>

#include "app/engine/4_timing/calibration.hpp"
#include "app/record/names.hpp"

namespace photofinish {

HostTransfers::HostTransfers(const LoadedCase& loaded, const Side* cpu)
    : cpu_(cpu), in_frames_(loaded.declared.frames) {
  for (const BufferSpec& buffer : loaded.declared.buffers) {
    const std::size_t index = buffers_.size();
    const bool moves = !loaded.declared.is_resident(buffer);
    const bool uploaded =
        moves && !loaded.declared.decodes && !loaded.declared.never_uploaded.contains(index);
    buffers_.push_back({uploaded ? loaded.input(index) : ConstBytes(),
                        moves && loaded.is_result(index) ? buffer.bytes() : 0});
    // A frame stream has no pause to restore it.
    if (!uploaded && buffer.role == detail::Role::in_out) in_frames_ = false;
  }
}

void HostTransfers::add_series(VariantRun& run, bool with_extras) {
  constexpr double end_to_end_weight = 0.25;
  constexpr double extra_weight = 0.1;
  const HostMemory memory = run.race.conditions.host_memory;
  // A decoder's upload is in its own time.
  if (run.race.loaded.declared.decodes && buffers_.back().download_bytes == 0) return;
  run.moves_data = true;
  const auto add_route = [&](HostMemory route, double weight) {
    if (!run.routes.contains(route)) add(run, run.routes[route], route, weight, &Transfers::make_timer);
  };
  add_route(memory, end_to_end_weight);
  for (const HostMemory route : run.race.conditions.more_routes) add_route(route, end_to_end_weight);
  if (with_extras || run.end_to_end() == nullptr) add_route(other(memory), extra_weight);
  if (with_extras && in_frames_)
    add(run, run.stream, HostMemory::pinned, extra_weight, &Transfers::make_stream_timer);
}

std::vector<TransferTimes> HostTransfers::time_each_way(const VariantRun& run) {
  std::vector<TransferTimes> times;
  for (const auto& [memory, transfers] : transfers_) {
    if (transfers) times.push_back(transfers->time_each_way(run.arena->call_on(0, run.prepared.target)));
  }
  return times;
}

/// The CPU copies pageable memory, and would find a single set in its cache. The GPU reads pinned memory by
/// DMA, as fast cached or not.
std::size_t HostTransfers::rotation_bytes(HostMemory memory, CacheState cache) const {
  if (!is_copied_by_cpu(memory) || cache == CacheState::warm || cpu_ == nullptr) return 0;
  return std::min({3 * cpu_->cache_bytes(), std::size_t{1} << 30, cpu_->available_bytes() / 8});
}

/// Null if that memory cannot be allocated; only the figures that need it are lost.
Transfers* HostTransfers::transfers_in(HostMemory memory, const VariantRun& run) {
  const auto [end, is_new] = transfers_.try_emplace(memory);
  try {
    if (is_new)
      end->second =
          run.card->make_transfers(buffers_, memory, rotation_bytes(memory, run.race.conditions.cache));
  } catch (const Unavailable& error) {
    refusal_ = error.what();
  }
  return end->second.get();
}

void HostTransfers::add(VariantRun& run, Series& series, HostMemory memory, double weight,
                        decltype(&Transfers::make_timer) make_timer) {
  Transfers* end = transfers_in(memory, run);
  if (end != nullptr) series.timer = std::invoke(make_timer, end, run.arena->rotation(run.prepared));
  if (!series.timer) return;
  series.demand = run.kernel.demand;
  series.demand.batch = 1;
  series.demand.counted = false;
  series.demand.weight = weight;
  calibrate(run, series);
}

}  // namespace photofinish
