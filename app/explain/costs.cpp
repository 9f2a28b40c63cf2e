// Each part of the memory system works at a known rate, so the counts tell how long each is busy. A fault's
// cost is the work that it adds to a part, weighed by how busy that part is: waste in an idle part is hidden.
#include "app/explain/costs.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace photofinish::explain {
namespace {

using Counts = Tally<double>;

constexpr double least_share = 0.1;
constexpr double near_the_ceiling = 0.8;
constexpr double fewest_repeats = 4;  // Of the average byte, for `rereads`.

// In clocks. The first three are for each multiprocessor, and the others for the whole card.
constexpr double l1_line_clocks = 0.5;  // To look up a cache line. A pass through the banks takes one.
constexpr double l2_store_clocks = 4;   // For a sector that is written in part.
constexpr double dram_latency_clocks = 900;
constexpr double atomic_clocks = 3.4;  // For each operation in a queue.
constexpr double block_start_clocks = 1.2;

double empty_launch_ns(const GpuInfo& card) { return card.peaks ? card.peaks->empty_call_ns.median : 0; }

int warps_in(const LaunchShape& shape) { return (shape.threads() + warp_threads - 1) / warp_threads; }

double l1_clocks(const Instruction& each) {
  return std::max(each.tally.passes, l1_line_clocks * each.tally.cache_lines);
}

/// A few more sectors than the fewest come from mere misalignment, and cost little.
bool is_uncoalesced(const Instruction& each) {
  return each.space == Space::global && each.tally.sectors >= 1.5 * each.tally.ideal_sectors;
}

/// Of the sectors that the kernel touched, those that it would not need if it used every byte of each.
double unused_sectors(const Profile& profile) {
  double unused = 0;
  for (const AccessKind kind : {AccessKind::load, AccessKind::store}) {
    unused += std::max(0.0, profile.sum(&Counts::new_sectors, Space::global, kind) / profile.sampled_share -
                                profile.sum(&Counts::ideal_sectors, Space::global, kind));
  }
  return profile.sampled_share == 1 ? unused : 0;
}

double unused_share(const Profile& profile) {
  return unused_sectors(profile) * sector_bytes / std::max(profile.touched_bytes(), 1.0);
}

/// No fix could make it quicker than this.
double floor_ns(const Profile& profile) {
  return std::max(
      {profile.copy_ns * (1 - unused_share(profile)), profile.arithmetic_ns, empty_launch_ns(profile.card)});
}

class CostModel {
 public:
  explicit CostModel(const Profile& profile)
      : profile_(profile),
        clock_ns_(1e3 / profile.card.max_sm_clock_mhz),
        multiprocessors_(std::min<double>(profile.card.multiprocessors, profile.shape.blocks())) {
    for (const Instruction& each : profile.instructions) {
      l1_ns_ += spread(l1_clocks(each));
      l2_ns_ += l2_store_ns(each, each.tally.sectors);
    }
  }

  std::vector<Cost> costs() {
    for (const Instruction& each : profile_.instructions) charge_for(each);
    charge_for_rereads(Space::global, 0.3);
    // A fast matrix product keeps shared memory half busy beside its arithmetic.
    charge_for_rereads(Space::shared, 0.6);
    charge_for_rewrites();
    std::vector<Cost> costs = costs_of_launch();
    for (const auto& [cause, lines] : charges_) {
      if (cause == CauseKind::idle_lanes && lanes_without_threads(profile_) > least_share) continue;
      Cost& cost = costs.emplace_back(Cost{cause});
      for (const auto& [place, line] : lines) cost.ns += line.ns;
      cost.worst =
          std::ranges::max_element(lines, {}, [](const auto& line) { return line.second.ns; })->second.worst;
    }
    return costs;
  }

 private:
  struct LineCharge {
    double ns = 0;
    double worst_ns = 0;
    const Instruction* worst = nullptr;
  };

  /// The time of so many clocks, shared among the multiprocessors that have work.
  [[nodiscard]] double spread(double clocks) const { return clocks * clock_ns_ / multiprocessors_; }

  [[nodiscard]] double weighed(double waste_ns, double busy_ns) const {
    const double load = busy_ns / profile_.time_ns;
    return waste_ns * std::min(load, 1 / std::max(load, 1.0));
  }

  /// Stores go through to the L2 cache.
  [[nodiscard]] double l2_store_ns(const Instruction& each, double sectors) const {
    return each.kind == AccessKind::load || each.space == Space::shared ? 0
                                                                        : spread(l2_store_clocks * sectors);
  }

  void charge(CauseKind cause, const Instruction& each, double ns) {
    if (ns <= 0) return;
    LineCharge& line = charges_[cause][each.place];
    line.ns += ns;
    if (ns > line.worst_ns) line = {line.ns, ns, &each};
  }

  /// Memory gives out more than a sector at a time, so it is the limit well before the copy's time shows it.
  [[nodiscard]] double unused_sectors_ns(const Instruction& each) const {
    const auto excess = [](const Instruction& one) {
      return is_uncoalesced(one) ? std::max(0.0, one.tally.new_sectors - one.tally.ideal_sectors) : 0;
    };
    if (excess(each) == 0) return 0;
    double all = 0;
    for (const Instruction& other : profile_.instructions) all += excess(other);
    const double busy_ns = std::min(2 * profile_.copy_ns, profile_.time_ns);
    return weighed(busy_ns * unused_share(profile_) * excess(each) / all, busy_ns);
  }

  void charge_for(const Instruction& each) {
    const Counts& tally = each.tally;
    const double replays_ns = weighed(spread(l1_clocks(each) - tally.ideal_passes), l1_ns_);
    const double queue_ns = each.longest_queue * atomic_clocks * clock_ns_;
    charge(CauseKind::atomic_contention, each, weighed(queue_ns, queue_ns));
    if (each.space == Space::local)
      return charge(CauseKind::local_memory, each,
                    std::max(weighed(spread(l1_clocks(each)), l1_ns_),
                             weighed(l2_store_ns(each, tally.sectors), l2_ns_)));
    if (each.space == Space::shared) {
      const bool one_address = 2 * tally.same_address > tally.passes;
      charge(one_address ? CauseKind::atomic_contention : CauseKind::bank_conflict, each, replays_ns);
    } else if (is_uncoalesced(each) &&
               each.longest_queue * atomic_clocks * clock_ns_ < profile_.time_ns / 2) {
      const double stores_ns = weighed(l2_store_ns(each, tally.sectors - tally.ideal_sectors), l2_ns_);
      charge(CauseKind::uncoalesced, each, std::max({replays_ns, stores_ns, unused_sectors_ns(each)}));
    }
    const double idle = 1 - tally.lanes / (tally.requests * warp_threads);
    if (idle > 0.25) charge(CauseKind::idle_lanes, each, weighed(idle * spread(tally.ideal_passes), l1_ns_));
  }

  void charge_for_rereads(Space space, double least_load) {
    const double loads = accesses_of_a_byte(profile_, space, AccessKind::load);
    const double busy_ns = spread(profile_.sum(&Counts::ideal_passes, space, AccessKind::load));
    if (loads < fewest_repeats || busy_ns < least_load * profile_.time_ns) return;
    for (const Instruction& each : profile_.instructions) {
      if (each.space == space && each.kind == AccessKind::load)
        charge(CauseKind::rereads, each, weighed(spread(each.tally.ideal_passes) * (1 - 1 / loads), l1_ns_));
    }
  }

  /// As of a sum that is kept in the output, where a register would do.
  void charge_for_rewrites() {
    const double stores = accesses_of_a_byte(profile_, Space::global, AccessKind::store);
    for (const Instruction& each : profile_.instructions) {
      if (stores >= fewest_repeats && each.space == Space::global && each.kind == AccessKind::store)
        charge(CauseKind::rereads, each,
               weighed(l2_store_ns(each, each.tally.ideal_sectors) * (1 - 1 / stores), l2_ns_));
    }
  }

  /// A warp waits for each load that goes to memory, and only other warps can fill that time.
  [[nodiscard]] double waiting_ns(double occupancy) const {
    double trips = 0;
    for (const Instruction& each : profile_.instructions) {
      // An asynchronous copy, whose store is the same instruction, is not waited for.
      const bool is_copy = std::ranges::count(profile_.instructions, each.offset, &Instruction::offset) > 1;
      if (each.space == Space::global && each.kind == AccessKind::load && !is_copy)
        trips += each.tally.requests * each.tally.new_sectors / each.tally.sectors;
    }
    const double warps = occupancy * profile_.card.max_multiprocessor_threads / warp_threads;
    return spread(trips * dram_latency_clocks / warps);
  }

  [[nodiscard]] std::vector<Cost> costs_of_launch() const {
    const double time_ns = profile_.time_ns;
    const double idle_ns = time_ns * (1 - multiprocessors_ / profile_.card.multiprocessors);
    const auto [share, limit] = occupancy_of(profile_);
    const double latency_ns = share <= 0.5 ? weighed(waiting_ns(share) * (1 - share), waiting_ns(share)) : 0;
    const double starts_ns = profile_.shape.blocks() * block_start_clocks * clock_ns_;
    const double small_blocks_ns = weighed(starts_ns * (1 - profile_.shape.threads() / 256.0), starts_ns);
    const bool by_grid = limit == OccupancyLimit::grid;
    return {{CauseKind::few_blocks, std::max(idle_ns, by_grid ? latency_ns : 0)},
            {CauseKind::idle_lanes, time_ns * lanes_without_threads(profile_)},
            {CauseKind::low_occupancy, by_grid ? 0 : std::max(latency_ns, small_blocks_ns)}};
  }

  const Profile& profile_;
  double clock_ns_;
  double multiprocessors_;  ///< That have a block.
  double l1_ns_ = 0;
  double l2_ns_ = 0;
  std::map<CauseKind, std::map<SourcePlace, LineCharge>> charges_;
};

}  // namespace

Occupancy occupancy_of(const Profile& profile) {
  const GpuInfo& card = profile.card;
  const KernelCounts& counts = profile.counts;
  const int lanes = warps_in(profile.shape) * warp_threads;
  const double given = std::ceil(profile.shape.blocks() / card.multiprocessors);
  const int resident = std::max(counts.resident_blocks, 1);
  const double share = std::min<double>(given, resident) * lanes / card.max_multiprocessor_threads;
  if (given < resident) return {share, OccupancyLimit::grid};
  constexpr int register_unit = 8;
  constexpr std::uint64_t reserved_shared_bytes = 1024;
  const int registers = (counts.registers + register_unit - 1) / register_unit * register_unit;
  if ((resident + 1) * lanes > card.max_multiprocessor_threads) return {share, OccupancyLimit::block_size};
  if (counts.shared_bytes > 0 &&
      (resident + 1) * (counts.shared_bytes + reserved_shared_bytes) > card.multiprocessor_shared_bytes)
    return {share, OccupancyLimit::shared_memory};
  const bool by_registers = (resident + 1) * lanes * registers > 0.9 * card.multiprocessor_registers;
  return {share, by_registers ? OccupancyLimit::registers : OccupancyLimit::block_size};
}

double lanes_without_threads(const Profile& profile) {
  return 1 - 1.0 * profile.shape.threads() / (warps_in(profile.shape) * warp_threads);
}

double accesses_of_a_byte(const Profile& profile, Space space, AccessKind kind) {
  const auto bytes = [&](AccessKind which) {
    double total = 0;
    for (const Instruction& each : profile.instructions)
      total += each.space == space && each.kind == which ? each.tally.lanes * each.bytes : 0;
    return total;
  };
  const double distinct =
      space == Space::shared
          ? bytes(AccessKind::store)
          : sector_bytes * profile.sum(&Counts::new_sectors, space, kind) / profile.sampled_share;
  return distinct > 0 ? bytes(kind) / distinct : 0;
}

bool is_done(const Profile& profile) { return floor_ns(profile) >= near_the_ceiling * profile.time_ns; }

std::vector<Cost> costs_of(const Profile& profile) {
  const double launch_ns = empty_launch_ns(profile.card);
  if (profile.time_ns < 4 * launch_ns)
    return {{CauseKind::short_kernel, std::min(launch_ns, profile.time_ns)}};
  if (is_done(profile)) return {};
  // Such code keeps its variables in memory, so its counts say nothing of the real kernel.
  const double most_ns = profile.time_ns - floor_ns(profile);
  if (profile.counts.debug_build) return {{CauseKind::debug_build, most_ns}};
  std::vector<Cost> costs = CostModel(profile).costs();
  std::ranges::stable_sort(costs, std::greater(), &Cost::ns);
  for (Cost& cost : costs) cost.ns = std::min(cost.ns, most_ns);
  std::erase_if(costs, [&](const Cost& cost) { return !(cost.ns >= least_share * profile.time_ns); });
  return costs;
}

}  // namespace photofinish::explain
