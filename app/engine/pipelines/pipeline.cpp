// A stage may differ from OpenCV by a rounding, and a later threshold can turn that into black for white. So
// each stage is checked against OpenCV on the input that the variant's own earlier stages made. The whole
// pipeline must then give OpenCV's answer, or exactly the one that those stages gave.
#include "app/engine/pipelines/pipeline.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "app/engine/1_case/answer.hpp"
#include "app/engine/3_checks/diagnosis.hpp"
#include "app/engine/pipelines/chain.hpp"
#include "app/record/params.hpp"
#include "app/support/grouped.hpp"

namespace photofinish {
namespace {

using Image = std::shared_ptr<const std::vector<std::byte>>;

/// A variant on its way through the stages.
struct PipelineRow {
  Variant row;
  Image image;  ///< Its latest output. Variants that agree share one.
  std::vector<detail::SetUp> stage_code;
  std::vector<StageTime> times;
  Accuracy accuracy;
  Grouped<std::string> notes;
};

std::string name_of(const DeclaredCase& stage) {
  for (const char* param : {"window", "level", "to", "scale", "area", "precision"}) {
    const auto value = stage.params.values.find(param);
    if (value == stage.params.values.end()) continue;
    const double* number = std::get_if<double>(&value->second);
    return number != nullptr ? fmt::format("{} {:g}", stage.workload, *number)
                             : stage.workload + " " + text_of(value->second);
  }
  return stage.workload;
}

/// The stages share the case's time budget. All but the first find their input in the cache.
Conditions conditions_for(const Conditions& whole, std::size_t stage, std::size_t stages) {
  constexpr std::uint64_t most_iterations = 24;
  Conditions conditions{.cache = stage == 0 ? whole.cache : CacheState::warm,
                        .seed = whole.seed,
                        .transfers = false,
                        .is_stage = true,
                        .later_ns = whole.after_rounds_ns() +
                                    whole.stopping.spend_ns() *
                                        (2 - static_cast<double>(stage + 1) / static_cast<double>(stages))};
  if (whole.profile || whole.stopping.iterations) {
    conditions.stopping.iterations = std::min(whole.stopping.iterations.value_or(1), most_iterations);
  } else {
    conditions.stopping = {.budget_ns = whole.stopping.budget_ns, .share = 1 / static_cast<double>(stages)};
  }
  return conditions;
}

/// The call that the stage's race ended up with.
detail::SetUp as_it_raced(const detail::SetUp& set_up, const KeptOutput& kept) {
  return [set_up, fell_back = kept.fell_back, chosen = kept.alternative](Setup& setup) {
    detail::Function usual = set_up(setup);
    if (fell_back) return setup.prepared.fallback;
    return chosen && !setup.prepared.one_frame ? setup.prepared.alternatives.at(*chosen).call : usual;
  };
}

void record_stage(PipelineRow& progress, const DeclaredCase& stage, const Variant& own,
                  const VariantResult& result, const KeptOutput& kept) {
  if (!result.timing) {
    const bool too_slow = result.skip == Skip::too_slow;
    progress.row.ending = {
        result.status,
        fmt::format("in {}: {}", name_of(stage),
                    too_slow ? "too slow; name it in --variants to wait for it" : result.reason)};
    return;
  }
  progress.stage_code.push_back(as_it_raced(own.set_up, kept));
  progress.times.push_back({name_of(stage), result.timing->time_ns.median, stage.output_bytes()});
  progress.accuracy = worst_of(progress.accuracy, *result.timing);
  // A CPU row shares out the frames anew, for the whole chain.
  if (result.note && (own.on_gpu || !kept.alternative)) progress.notes.add(*result.note, name_of(stage));
}

/// Races variants that share an input image.
void race_stage(const DeclaredCase& stage, const std::vector<PipelineRow*>& rows_so_far, const Sides& sides,
                const Conditions& conditions, Observer& observer, std::vector<Image>& made) {
  LoadedCase loaded(stage, {*rows_so_far.front()->image, {}});
  compute_answer(loaded, *sides.cpu, conditions.stopping, observer);
  // Rows that run the same code in this stage share one race of it.
  std::vector<Variant> stage_code;
  std::vector<std::size_t> places;
  for (const PipelineRow* progress : rows_so_far) {
    const detail::VariantSpec* own = variant_in_stage(stage, progress->row);
    Variant row = progress->row;
    row.set_up = own->set_up;
    row.index = own - stage.variants.data();
    row.users_code = stage.users_code;
    if (stage.decodes) row.block.reset();
    const auto same = std::ranges::find_if(stage_code, [&](const Variant& other) {
      return other.index == row.index && other.blank_result().block == row.blank_result().block;
    });
    places.push_back(same - stage_code.begin());
    if (same == stage_code.end()) stage_code.push_back(row);
    stage_code[places.back()].named |= row.named;
  }
  RaceResult raced = race(loaded, stage_code, sides, conditions, observer);
  std::vector<Image> outputs;
  for (KeptOutput& kept : raced.outputs) {
    auto same = std::ranges::find_if(made, [&](const Image& each) { return same_bytes(*each, kept.bytes); });
    if (same == made.end())
      same = made.emplace(same, std::make_shared<std::vector<std::byte>>(std::move(kept.bytes)));
    outputs.push_back(*same);
  }
  for (std::size_t i = 0; i < rows_so_far.size(); ++i) {
    const std::size_t place = places[i];
    record_stage(*rows_so_far[i], stage, stage_code[place], raced.variants[place], raced.outputs[place]);
    rows_so_far[i]->image = outputs[place];
  }
}

/// Gives the row the whole chain's code.
void finish(PipelineRow& progress, const LoadedCase& loaded,
            std::map<Image, std::shared_ptr<LoadedCase>>& answers) {
  progress.row.set_up =
      chain_of(loaded.declared.stages, loaded.declared.fused_runs, progress.row, progress.stage_code);
  Outcome outcome{.outputs = {{}, *progress.image}};
  if (!objection_to(outcome, loaded, std::nullopt)) return;
  std::shared_ptr<LoadedCase>& answer = answers[progress.image];
  if (!answer) {
    answer = std::make_shared<LoadedCase>(loaded.declared,
                                          BufferValues{{loaded.input(0).begin(), loaded.input(0).end()}, {}});
    answer->set_answer(std::move(outcome.outputs), loaded.answer_ns());
  }
  progress.row.own_case = answer;
}

void add_to_result(const PipelineRow& progress, const DeclaredCase& declared, VariantResult& result) {
  if (!result.timing) return;
  // Timed alone, its stages are gpu-tuned's.
  if (!progress.row.fuses || !progress.row.on_gpu) result.timing->stages = progress.times;
  if (progress.row.fuses && !declared.fused_runs.empty()) result.timing->fused = true;
  if (declared.decodes) result.timing->decode_ns = progress.times.front().time_ns;
  std::vector<std::string> notes;
  if (progress.row.own_case) {
    static_cast<Accuracy&>(*result.timing) = progress.accuracy;
    notes.emplace_back(
        "checked stage by stage, since it does not end with OpenCV's answer, and its error is its worst "
        "stage's");
  }
  for (const auto& [note, stages] : progress.notes)
    notes.push_back(fmt::format("in {}, {}", fmt::join(stages, " and "), note));
  if (result.note) notes.push_back(*result.note);
  if (!notes.empty()) result.note = fmt::format("{}", fmt::join(notes, "; "));
}

std::vector<PipelineRow> race_stages(const LoadedCase& loaded, std::span<const Variant> variants,
                                     const Sides& sides, const Conditions& conditions, Observer& observer) {
  const Stages& stages = loaded.declared.stages;
  const Image input =
      std::make_shared<std::vector<std::byte>>(loaded.input(0).begin(), loaded.input(0).end());
  std::vector<PipelineRow> rows_so_far;
  for (const Variant& variant : variants) {
    // The race reports why a row with no GPU has no time.
    rows_so_far.push_back({variant, sides.of(variant.side()) == nullptr ? nullptr : input});
  }
  for (std::size_t i = 0; i < stages.size(); ++i) {
    std::map<Image, std::vector<PipelineRow*>> by_input;
    for (PipelineRow& progress : rows_so_far) {
      if (!progress.image || progress.row.ending) continue;
      if (variant_in_stage(*stages[i], progress.row) != nullptr) {
        by_input[progress.image].push_back(&progress);
      } else {
        progress.row.ending = {Status::skipped, name_of(*stages[i]) + " has no such variant"};
      }
    }
    std::vector<Image> made;
    for (const auto& [image, alike] : by_input)
      race_stage(*stages[i], alike, sides, conditions_for(conditions, i, stages.size()), observer, made);
  }

  std::map<Image, std::shared_ptr<LoadedCase>> answers;
  for (PipelineRow& progress : rows_so_far) {
    if (progress.image && !progress.row.ending) finish(progress, loaded, answers);
  }
  return rows_so_far;
}

std::vector<Variant> rows_of(const std::vector<PipelineRow>& rows_so_far) {
  std::vector<Variant> rows(rows_so_far.size());
  std::ranges::transform(rows_so_far, rows.begin(), &PipelineRow::row);
  return rows;
}

}  // namespace

std::vector<Variant> checked_stage_by_stage(const LoadedCase& loaded, std::span<const Variant> variants,
                                            const Sides& sides, Observer& observer) {
  const Conditions once{.stopping = {.iterations = 1}, .cache = CacheState::warm};
  return rows_of(race_stages(loaded, variants, sides, once, observer));
}

RaceResult race_with_stages(const LoadedCase& loaded, std::span<const Variant> variants, const Sides& sides,
                            const Conditions& conditions, Observer& observer) {
  if (loaded.declared.stages.empty()) return race(loaded, variants, sides, conditions, observer);
  const std::vector<PipelineRow> rows_so_far = race_stages(loaded, variants, sides, conditions, observer);
  RaceResult result = race(loaded, rows_of(rows_so_far), sides, conditions, observer);
  for (std::size_t i = 0; i < rows_so_far.size(); ++i)
    add_to_result(rows_so_far[i], loaded.declared, result.variants[i]);
  return result;
}

}  // namespace photofinish
