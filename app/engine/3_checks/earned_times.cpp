#include "app/engine/3_checks/earned_times.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <optional>
#include <set>

#include "app/engine/1_case/answer.hpp"
#include "app/engine/3_checks/diagnosis.hpp"
#include "app/engine/3_checks/new_inputs.hpp"
#include "app/machine/host_side.hpp"
#include "app/record/statistics.hpp"
#include "app/support/interrupt.hpp"
#include "app/support/units.hpp"
#include "cpu/probes.hpp"

namespace photofinish {
namespace {

/// Whether at least `values` values differ.
bool differ_in(std::size_t values, const LoadedCase& first, const LoadedCase& second) {
  for (std::size_t i = 0; i < first.declared.buffers.size(); ++i) {
    const std::size_t bytes = first.declared.buffers[i].element_bytes;
    for (std::size_t at = 0; at < first.right(i).size() && values > 0; at += bytes)
      values -= same_bytes(first.right(i).subspan(at, bytes), second.right(i).subspan(at, bytes)) ? 0 : 1;
  }
  return values == 0;
}

/// The case with changed inputs, and its right answer. The last is cached, as most variants need the same
/// one.
class ChangedCases {
 public:
  /// Null if the change would show nothing: it leaves the answer as it was, or there is none.
  const LoadedCase* with(const InputChange& change, const RaceContext& race) {
    if (change.buffers.empty() || useless_.contains(change)) return nullptr;
    if (change_ == change) return &loaded_.value();
    const LoadedCase& own = race.loaded.original();
    change_.reset();
    LoadedCase& changed = loaded_.emplace(own.declared, new_inputs(own, change, 0));
    const bool is_new = std::ranges::any_of(
        change.buffers, [&](std::size_t i) { return !same_bytes(own.input(i), changed.input(i)); });
    if (is_new && answers(changed, race)) {
      if (!own.declared.answer || differ_in(1, own, changed)) {
        change_ = change;
        return &changed;
      }
      same_answer_.insert(change);
    }
    useless_.insert(change);
    return nullptr;
  }

  /// Whether the inputs did change, and the reference gave its old answer.
  [[nodiscard]] bool gave_same_answer(const InputChange& change) const {
    return same_answer_.contains(change);
  }

 private:
  static bool answers(LoadedCase& changed, const RaceContext& race) {
    HostSide spare(0);  // The race's own CPU memory is in use.
    try {
      compute_answer_again(changed, spare, race.conditions.stopping, race.observer);
      return true;
    } catch (const UsageError&) {
      return false;
    }
  }

  std::optional<InputChange> change_;
  std::optional<LoadedCase> loaded_;
  std::set<InputChange> useless_;
  std::set<InputChange> same_answer_;
};

/// Built-in workloads accept any values, as does a `custom` image operation.
bool takes_any_values(const DeclaredCase& declared) {
  return !declared.users_code || declared.identified_by_answer;
}

double timed_call_ns(VariantRun& run) { return run.kernel.timer->time(std::array{Batch{0, 1}}).front(); }

void fill_with_answer(const BufferSpec& buffer, ConstBytes right, Bytes output) {
  right.empty() ? poison(buffer, right, output) : copy_bytes(right, output);
}

/// Only the inputs differ from a timed call: output and scratch memory hold an earlier call's values.
void require_right(VariantRun& run, const LoadedCase& changed, const InputChange& change,
                   const std::function<void(const Call&)>& make_call) {
  constexpr double quick_call_ns = 0.2e9;
  const Call call = run.arena->reset_first_set(run.prepared.target, fill_with_answer);
  if (run.kernel.demand.call_ns < quick_call_ns || run.prepared.scratch_bytes > 0) {
    const DeadlineScope watched = run.deadline(run.kernel.demand.call_ns);
    make_call(call);
  }
  const LaidOutCase laid_out(changed, run.variant.buffer_layout);
  run.arena->write_inputs(laid_out.loaded());
  const Outcome outcome = run.observe(*run.arena, laid_out.loaded(), [&] { make_call(call); });

  const std::optional<Objection> objection =
      objection_to(outcome, laid_out.loaded().original(), run.prepared.tolerance);
  constexpr std::size_t many = 16;  // Even within tolerance, as on a flat output.
  if (hash_of(outcome.outputs) == run.output_hash &&
      (objection || differ_in(many, run.race.loaded.original(), changed)))
    throw WrongAnswer("it gives the same answer for new inputs; every call must work its answer out");
  if (objection && (change.redrawn || takes_any_values(changed.declared)))
    throw WrongAnswer("right on the inputs that it was timed on, but not on new ones: " +
                      (objection->text.empty() ? "it " + outcome.stray_write : objection->text));
}

/// Beyond the noise of a single sample.
bool is_far_slower(const VariantRun& run, double new_ns, double usual_ns) {
  return new_ns > 1.5 * usual_ns + (run.variant.on_gpu ? 2000 : 200);
}

/// A small job was timed on many inputs, so a faster repeat need not mean caching: a CPU learns a sort's
/// branches. With the branch predictor flushed, that explains at most 3x.
bool suggests_cached_answer(const VariantRun& run, double first_ns, double again_ns) {
  const double timed_ns = estimate_time(run.kernel.turns).median;
  return is_far_slower(run, first_ns, std::clamp(timed_ns, again_ns, 3 * again_ns));
}

/// Times a call on new inputs between two on known ones, until one verdict leads by enough. It must be slower
/// than both, since any code speeds up over its first calls after a pause.
void require_no_slower_on_new_inputs(VariantRun& run, const InputChange& change) {
  constexpr int lead_to_pass = 2;
  constexpr int lead_to_fail = 6;
  constexpr int most_draws = 20;
  const LoadedCase& own = run.race.loaded.original();
  const LaidOutCase known(own, run.variant.buffer_layout);
  const auto time_on = [&](const LoadedCase& inputs, bool are_known) {
    if (!run.variant.on_gpu && are_known) cpu::forget_branches();
    run.arena->write_inputs(inputs);
    return timed_call_ns(run);
  };
  std::vector<double> new_ns;
  std::vector<double> known_ns;
  int lead = 0;
  for (int draw = 1; draw <= most_draws && lead > -lead_to_pass; ++draw) {
    throw_if_interrupted();
    const LoadedCase changed(own.declared, new_inputs(own, change, draw));
    const LaidOutCase laid_out(changed, run.variant.buffer_layout);
    const DeadlineScope watched = run.deadline(4 * run.kernel.demand.call_ns);
    time_on(known.loaded(), false);  // Warms up threads and code.
    const double before_ns = time_on(known.loaded(), true);
    new_ns.push_back(time_on(laid_out.loaded(), false));
    known_ns.push_back(std::max(before_ns, time_on(laid_out.loaded(), true)));
    lead += suggests_cached_answer(run, new_ns.back(), known_ns.back()) ? 1 : -1;
    if (lead == lead_to_fail)
      throw WrongAnswer(fmt::format(
          "it takes {} on new inputs, and {} on the same again; every call must work its answer out",
          format_time(median(new_ns)), format_time(median(known_ns))));
  }
}

/// Returns false if the change shows nothing. Throws WrongAnswer.
bool try_change(VariantRun& run, const InputChange& change, ChangedCases& cases) {
  const bool may_break = !change.redrawn && !takes_any_values(run.race.loaded.declared);
  if (may_break && !run.race.conditions.resample_inputs) return false;
  run.race.observer.blame(may_break ? resampled_inputs : "");
  const LoadedCase* changed = cases.with(change, run.race);
  if (!may_break) run.race.observer.blame(run.result.label());
  if (changed == nullptr) return false;

  double new_ns = 0;
  require_right(run, *changed, change, [&](const Call&) { new_ns = timed_call_ns(run); });
  // End-to-end times use plain calls, but the kernel's timer may replay a graph.
  if (run.variant.on_gpu)
    require_right(run, *changed, change,
                  [&](const Call& call) { run.side->call_once(run.prepared.call, call); });
  // Only in the last round do all calls have the same inputs.
  const double timed_ns =
      std::min(estimate_time(run.kernel.turns).median, median(run.kernel.turns.back().samples_ns));
  if (is_far_slower(run, new_ns, timed_ns)) require_no_slower_on_new_inputs(run, change);
  return true;
}

/// For a variant whose Setup read every input that matters. Its calls must still read one.
void try_each_packed_input(VariantRun& run, const std::vector<std::size_t>& packed, ChangedCases& cases) {
  const std::vector<BufferSpec>& buffers = run.race.loaded.declared.buffers;
  std::vector<std::string> ignored;
  for (const std::size_t i : packed) {
    try {
      if (try_change(run, {{i}, buffers[i].seeded}, cases)) return;
    } catch (const WrongAnswer&) {
      ignored.push_back("'" + buffers[i].name + "'");
    }
  }
  if (!ignored.empty())
    throw WrongAnswer(
        fmt::format("it reads {} in its Setup, and is wrong on new values; a Setup may pack inputs, but "
                    "every call must work from at least one of its own",
                    fmt::join(ignored, " and ")));
}

void check_on_new_inputs(VariantRun& run, ChangedCases& cases) {
  const DeclaredCase& declared = run.race.loaded.original().declared;
  InputChange redrawn;
  InputChange resampled{.redrawn = false};
  std::vector<std::size_t> packed;
  for (std::size_t i = 0; i < declared.buffers.size(); ++i) {
    if (!declared.buffers[i].is_read()) continue;
    const bool is_packed = std::ranges::count(run.prepared.inputs_read, i) > 0;
    (is_packed ? packed : resampled.buffers).push_back(i);
    if (!is_packed && declared.buffers[i].seeded) redrawn.buffers.push_back(i);
  }
  if (try_change(run, redrawn, cases) || try_change(run, resampled, cases)) return;
  try_each_packed_input(run, packed, cases);

  constexpr double few_bytes = 64;  // Such as a maximum or a count, which may well stay the same.
  const bool is_pytorch_itself = run.variant.library && run.prepared.interpreted;
  if (packed.empty() && !is_pytorch_itself && cases.gave_same_answer(resampled) &&
      !takes_any_values(declared) && declared.output_bytes() > few_bytes) {
    throw UsageError(fmt::format(
        "{}: the reference gives the same answer for other inputs, so keeping it would win; let it "
        "read its inputs (in C++, through the Call), and fill them with values that matter",
        declared.title()));
  }
}

}  // namespace

void check_times_are_earned(std::span<VariantRun> runs) {
  std::vector<VariantRun*> order;
  for (VariantRun& run : runs) {
    // A pipeline's stages were already checked.
    if (run.variant.users_code && run.race.loaded.declared.stages.empty()) order.push_back(&run);
  }
  std::ranges::stable_sort(order, {}, [](const VariantRun* run) { return run->prepared.inputs_read; });
  ChangedCases cases;
  for (VariantRun* run : order) {
    run->race.show("trying " + run->result.label() + " on new inputs");
    run->attempt([&] { check_on_new_inputs(*run, cases); });
  }
}

}  // namespace photofinish
