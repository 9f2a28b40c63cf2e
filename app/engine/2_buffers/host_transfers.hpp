// The host buffers for a case's uploads and downloads, in each kind of memory. Each is allocated on first
// use.
#pragma once

#include "app/engine/variant_run.hpp"

namespace photofinish {

class HostTransfers {
 public:
  HostTransfers(const LoadedCase& loaded, const Side* cpu);

  /// Adds a GPU variant's end-to-end timer; `with_extras`, also for the other host memory and a frame stream.
  void add_series(VariantRun& run, bool with_extras);

  /// Call after the rounds: a buffer that the CPU has just written uploads at half the speed.
  std::vector<TransferTimes> time_each_way(const VariantRun& run);

  /// Why a host allocation failed.
  [[nodiscard]] const std::optional<std::string>& refusal() const { return refusal_; }

 private:
  [[nodiscard]] std::size_t rotation_bytes(HostMemory memory, CacheState cache) const;
  Transfers* transfers_in(HostMemory memory, const VariantRun& run);
  void add(VariantRun& run, Series& series, HostMemory memory, double weight,
           decltype(&Transfers::make_timer) make_timer);

  const Side* cpu_;
  std::vector<Transfer> buffers_;
  bool in_frames_;
  std::map<HostMemory, std::unique_ptr<Transfers>> transfers_;
  std::optional<std::string> refusal_;
};

}  // namespace photofinish
