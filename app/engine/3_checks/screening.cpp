#include <algorithm>

#include "app/engine/3_checks/diagnosis.hpp"
#include "app/engine/3_checks/first_calls.hpp"
#include "app/engine/5_results/saved_files.hpp"

namespace photofinish {
namespace {

/// A data race shows only now and then, so a quick call is repeated.
constexpr int most_calls = 6;
constexpr double quick_call_ns = 0.3e9;

void call_and_diagnose(VariantRun& run, Arena& wide) {
  const RaceContext& race = run.race;
  const LoadedCase& loaded = race.loaded.original();
  std::optional<Outcome> first;
  std::optional<Outcome> wrong;
  bool varies = false;
  double first_ns = 0;
  double& call_ns = run.kernel.demand.call_ns;
  for (int calls = 0; calls < most_calls && call_ns < quick_call_ns && !(wrong && varies); ++calls) {
    const Call call = wide.reset_first_set(run.prepared.target);
    double took_ns = 0;
    Outcome outcome;
    const auto observe = [&] {
      outcome =
          run.observe(wide, race.loaded, [&] { took_ns = run.side->call_once(run.prepared.call, call); });
    };
    calls == 0 ? observe() : run.forbid_printing(observe);  // A library may print on first use.
    if (calls == 0) call_ns = first_ns = took_ns;
    call_ns = std::min(call_ns, took_ns);
    const bool differs = first && outcome.outputs != first->outputs;
    varies = varies || differs;
    const bool needs_check = !first || differs || !outcome.stray_write.empty();
    if (!wrong && needs_check && objection_to(outcome, loaded, run.prepared.tolerance)) wrong = outcome;
    if (!first) first = std::move(outcome);
  }
  run.startup_ns += first_ns - call_ns;
  run.output_hash = hash_of(first.value().outputs);
  if (race.conditions.save_folder)
    save_outputs(*race.conditions.save_folder, run.variant.file_stem, loaded.declared,
                 (wrong ? wrong : first).value().outputs);
  if (!wrong) return;

  const Diagnosis diagnosis = diagnose(*wrong, varies ? std::optional(run.variant.side()) : std::nullopt,
                                       loaded, run.prepared.tolerance, run.variant.tile);
  if (race.conditions.save_folder && !diagnosis.picture.empty())
    save_errors(*race.conditions.save_folder, run.variant.file_stem, diagnosis.picture);
  throw WrongAnswer(diagnosis.text);
}

}  // namespace

void screen(VariantRun& run, Arena& wide) {
  if (run.prepared.interpreted) {
    run.race.show("compiling and tuning " + run.result.label());
    const DeadlineScope watched(run.race.observer, {compiling_deadline_s});
    run.startup_ns += run.prepared.interpreted->loading_ns +
                      run.side->call_once(run.prepared.call, wide.reset_first_set(run.prepared.target));
    wide.collect_returned(run.prepared, 1);
  }
  run.check_with_fallback([&] {
    run.kernel.demand.call_ns = 0;
    call_and_diagnose(run, wide);
  });
}

}  // namespace photofinish
