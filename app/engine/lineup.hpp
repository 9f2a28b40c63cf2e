// Variants on their way to the start: set up, screened, given buffers, and checked once.
#pragma once

#include <map>
#include <set>

#include "app/engine/host_ends.hpp"

namespace photofinish {

/// Variants share buffers if they hold the same case alike.
using LaneKey = std::pair<Holding, const LoadedCase*>;

/// One arena for each side and lane, made when a variant first needs it.
class Arenas {
 public:
  Arenas(const std::vector<VariantRun>& runs, CacheState cache, Guards guards)
      : runs_(runs), cache_(cache), guards_(guards) {}

  Arena& of(const VariantRun& run);

 private:
  const std::vector<VariantRun>& runs_;
  CacheState cache_;
  Guards guards_;
  std::map<std::pair<const Side*, LaneKey>, Arena> arenas_;
  std::set<const Side*> sides_in_use_;
  std::vector<std::shared_ptr<void>> earlier_memory_;
};

class Lineup {
 public:
  /// All the arguments must outlive it. Its arenas take the sides' memory, so there is one at a time.
  Lineup(const LoadedCase& loaded, std::span<const Variant> variants, const Sides& sides,
         const Conditions& conditions, Observer& observer);
  Lineup(const Lineup&) = delete;
  Lineup& operator=(const Lineup&) = delete;

  /// In the order given.
  [[nodiscard]] std::span<VariantRun> runs() { return runs_; }
  HostEnds& host_of(const VariantRun& run);

  /// Makes each one's first checked call, and its timer.
  void check();
  void release();

 private:
  struct Lane {
    Lane(const LoadedCase& loaded, const Holding& holding, const Sides& sides, const Conditions& conditions,
         Observer& observer)
        : held(loaded, holding),
          context{held.loaded(), conditions, observer},
          host(held.loaded(), sides.cpu) {}

    HeldCase held;
    RaceContext context;
    HostEnds host;
  };

  std::map<LaneKey, Lane> lanes_;
  std::vector<VariantRun> runs_;
  Arenas arenas_;
};

}  // namespace photofinish
