#include "app/engine/4_timing/calibration.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "app/support/interrupt.hpp"

namespace photofinish {
namespace {

constexpr double representative_call_ns = 20e6;  // A small case this long is no longer mostly overhead.
constexpr int halvings_per_step = 2;

/// An operation count that is quick even for plain code on a slow machine.
double quick_operation_count(Processor side) { return side == Processor::cpu ? 2e7 : 1e10; }

/// On a CPU, a long first call is representative. On a GPU it may include loading a library, and a decoder
/// can take many seconds to start on a busy card.
bool is_representative(const Demand& demand, const DeclaredCase& declared) {
  return !declared.decodes && demand.call_ns >= (demand.side == Processor::cpu ? 50e6 : 2e9);
}

/// Halves the longest side each time.
Size halved(Size size, int halvings) {
  for (int i = 0; i < halvings; ++i) {
    int& longest = *std::ranges::max_element(size);
    longest -= longest / 2;
  }
  return size;
}

}  // namespace

void try_small_cases(VariantRun& run) {
  const DeclaredCase& declared = run.race.loaded.declared;
  if ((run.race.conditions.profile && run.variant.on_gpu) || declared.decodes) return;
  const double excess = std::max(1.0, declared.operation_count() / quick_operation_count(run.variant.side()));
  bool first = true;
  for (auto halvings = static_cast<int>(std::log2(excess)); halvings >= halvings_per_step;
       halvings -= halvings_per_step) {
    throw_if_interrupted();
    // It reuses the full case's buffers, and its output is ignored.
    DeclaredCase small;
    try {
      small = declared.redeclared(halved(declared.size, halvings), {});
    } catch (const UsageError&) {
      continue;  // The job has no such size: a crop would not fit, say.
    }
    const Prepared prepared =
        run.race.loaded.prepare(small.variants.at(run.variant.index.value()).set_up, run.prepared.target);
    if (prepared.scratch_bytes > run.arena->scratch_bytes()) continue;
    const Call call = run.arena->call_on(0, prepared.target);
    const double first_ns = run.side->call_once(prepared.call, call);
    const double call_ns = std::min(first_ns, run.side->call_once(prepared.call, call));
    if (std::exchange(first, false)) run.startup_ns += first_ns - call_ns;
    if (call_ns >= representative_call_ns) {
      run.kernel.demand.call_ns = call_ns * declared.operation_count() / small.operation_count();
      return;
    }
  }
}

void calibrate(VariantRun& run, Series& series) {
  Demand& demand = series.demand;
  constexpr int most_steps = 4;
  for (int step = 0; step < most_steps && !is_representative(demand, run.race.loaded.declared); ++step) {
    throw_if_interrupted();
    std::vector<Batch> batches{run.arena->next_batch(demand.batch)};
    if (demand.call_ns < representative_call_ns) batches.push_back(run.arena->next_batch(demand.batch));
    const DeadlineScope watched = run.deadline(demand.batch_ns());
    const double batch_ns = std::ranges::min(series.timer->time(batches));
    demand.call_ns = std::max(batch_ns / static_cast<double>(demand.batch), 1.0);
    const std::uint64_t batch = batch_size(demand.call_ns + demand.restore_ns, series.timer->max_batch(),
                                           run.race.conditions.stopping);
    if (std::exchange(demand.batch, batch) == batch) break;
  }
}

}  // namespace photofinish
