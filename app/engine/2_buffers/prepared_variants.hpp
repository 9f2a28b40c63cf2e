// All that comes before the rounds: each variant is set up, given buffers, and checked once.
#pragma once

#include <map>
#include <set>

#include "app/engine/2_buffers/host_transfers.hpp"

namespace photofinish {

/// Variants share buffers if they have the same case in the same layout.
using BufferGroupKey = std::pair<BufferLayout, const LoadedCase*>;

/// One arena for each side and buffer group, made when a variant first needs it.
class Arenas {
 public:
  Arenas(const std::vector<VariantRun>& runs, CacheState cache, Guards guards)
      : runs_(runs), cache_(cache), guards_(guards) {}

  Arena& of(const VariantRun& run);

 private:
  const std::vector<VariantRun>& runs_;
  CacheState cache_;
  Guards guards_;
  std::map<std::pair<const Side*, BufferGroupKey>, Arena> arenas_;
  std::set<const Side*> sides_in_use_;
  std::vector<std::shared_ptr<void>> earlier_memory_;
};

class PreparedVariants {
 public:
  /// The arguments must outlive this. Its arenas take the sides' memory, so only one may exist.
  PreparedVariants(const LoadedCase& loaded, std::span<const Variant> variants, const Sides& sides,
                   const Conditions& conditions, Observer& observer);
  PreparedVariants(const PreparedVariants&) = delete;
  PreparedVariants& operator=(const PreparedVariants&) = delete;

  /// In the order given.
  [[nodiscard]] std::span<VariantRun> runs() { return runs_; }
  HostTransfers& host_of(const VariantRun& run);

  /// Checks each variant, and makes its timer.
  void check();
  void release();

 private:
  struct BufferGroup {
    BufferGroup(const LoadedCase& loaded, const BufferLayout& buffer_layout, const Sides& sides,
                const Conditions& conditions, Observer& observer)
        : laid_out(loaded, buffer_layout),
          context{laid_out.loaded(), conditions, observer},
          host(laid_out.loaded(), sides.cpu) {}

    LaidOutCase laid_out;
    RaceContext context;
    HostTransfers host;
  };

  std::map<BufferGroupKey, BufferGroup> groups_;
  std::vector<VariantRun> runs_;
  Arenas arenas_;
};

}  // namespace photofinish
