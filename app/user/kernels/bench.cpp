#include "app/user/kernels/bench.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/engine/answer.hpp"
#include "app/engine/checks/diagnosis.hpp"
#include "app/record/params.hpp"
#include "app/support/hash.hpp"
#include "app/support/interrupt.hpp"

namespace photofinish::user {
namespace {

constexpr double most_operations = 2e11;
constexpr double most_bytes = 300e6;

/// A few thousand of the output's values stand for it. Those that were written at all count for a little, as
/// does keeping within bounds. A zero may be what the output started with, and counts for nothing.
double closeness_of(const Outcome& outcome, const LoadedCase& loaded) {
  const std::size_t index = loaded.declared.first_output();
  const BufferSpec& buffer = loaded.declared.buffers[index];
  const ConstBytes output = outcome.outputs[index];
  const ValueCheck check = loaded.value_check(index, Tolerance{is_floating(buffer.element) ? 0.02 : 40});
  const std::int64_t values = Layout(buffer).values();
  double score = 0;
  double looked_at = 0;
  for (std::int64_t i = 0; i < values; i += values / 4001 + 1) {
    const double size = with_element_type(buffer.element, [&]<class T>(T) {
      return std::abs(static_cast<double>(view_as<const T>(output)[i]));
    });
    if (size > 0 && size < 1e30)
      score += !loaded.right(index).empty() && check.passes(output, i, i) ? 1 : 0.1;
    ++looked_at;
  }
  return score / looked_at + (outcome.trespass.empty() ? 0.1 : 0);
}

double largest_error_of(const Outcome& outcome, const LoadedCase& loaded) {
  const std::size_t index = loaded.declared.first_output();
  try {
    return loaded.judge(index, outcome.outputs[index], Tolerance{255, loaded.declared.reach}).max_abs_error;
  } catch (const std::exception&) {
    return 255;
  }
}

}  // namespace

Bench::Bench(const DeclaredCase& model, Sides sides, Observer& observer, const std::filesystem::path& folder)
    : model_(model), sides_(std::move(sides)), observer_(observer) {
  std::ifstream earlier(folder / "trials");
  std::string key;
  int outcome = 0;
  for (Attempt each; earlier >> key >> outcome >> each.closeness >> each.largest_error >> each.took_ns;) {
    each.outcome = static_cast<Attempt::Outcome>(outcome);
    attempts_[key] = each;
  }
  journal_.open(folder / "trials", std::ios::app);
}

const DeclaredCase* Bench::declared(const Probe& probe) {
  const auto [found, is_new] = probes_.try_emplace(probe);
  std::optional<DeclaredCase>& made = found->second.declared;
  if (is_new) {
    std::map<std::string, std::string> params = probe.params;
    params["image"] = "";  // The user's own might be too plain to tell readings apart.
    try {
      made = model_.redeclared(probe.size, params);
      if (made->too_large || !made->misfits.empty() || made->signatures.empty() ||
          made->operation_count() > most_operations || made->buffer_bytes() > most_bytes)
        made.reset();
    } catch (const UsageError&) {
      made.reset();
    }
  }
  return made ? &*made : nullptr;
}

const LoadedCase* Bench::loaded(const Probe& probe) {
  Specimen& specimen = probes_.at(probe);
  try {
    if (!specimen.loaded)
      compute_answer(specimen.loaded.emplace(specimen.declared.value()), *sides_.cpu, {}, observer_);
  } catch (const UsageError&) {
    specimen.has_answer = false;  // The race itself will say why, if it is so there too.
  }
  return specimen.has_answer ? &specimen.loaded.value() : nullptr;
}

void Bench::write_down(const std::string& key, const Attempt& attempt) {
  attempts_[key] = attempt;
  journal_ << fmt::format("{} {} {} {} {}\n", key, static_cast<int>(attempt.outcome), attempt.closeness,
                          attempt.largest_error, attempt.took_ns)
           << std::flush;
}

Attempt Bench::make_attempt(const detail::SetUp& set_up, const LoadedCase& original, const Holding& holding) {
  const HeldCase held(original, holding);
  Side& card = *sides_.gpu;
  const DeadlineScope watched(observer_, {5 + original.declared.operation_count() / 2e10});
  const Prepared prepared = held.loaded().prepare(set_up, card.target({}));
  Arena arena(card, held.loaded(), prepared.scratch_bytes, CacheState::warm, Guards::middling);
  static_cast<void>(observer_.printed());
  const double call_ns = card.call_once(prepared.call, arena.reset_first_set(prepared.target));
  if (observer_.printed()) return {};
  const Outcome outcome = arena.outcome(prepared);
  return {
      objection_to(outcome, original, prepared.tolerance) ? Attempt::Outcome::wrong : Attempt::Outcome::right,
      closeness_of(outcome, original),
      has_pixels(original.declared) ? largest_error_of(outcome, original) : 0, call_ns};
}

Attempt Bench::attempt(const Callee& callee, const Reading& reading, const Probe& probe, bool ignore_border) {
  const DeclaredCase* small = declared(probe);
  if (small == nullptr) return {Attempt::Outcome::wrong, -1};
  const Scope scope(*small);
  const Holding& holding = reading.arguments.holding;
  const std::string key =
      content_hash(fmt::format("{} {} {} {} {} {} {} {}", callee.code.string(), callee.kernel.symbol,
                               small->title(), fmt::join(param_assignments(small->params), " "),
                               as_options(callee, reading, scope), static_cast<int>(holding.start),
                               holding.values_per_sum, 2 * int{holding.uses_up_input} + int{ignore_border}));
  if (attempts_.contains(key)) return attempts_.at(key);
  throw_if_interrupted();
  const LoadedCase* original = loaded(probe);
  if (original == nullptr) return {Attempt::Outcome::wrong, -1};

  write_down(key, {});
  observer_.blame("trial " + key);
  Attempt attempt{Attempt::Outcome::wrong, -1};
  try {
    attempt = make_attempt(set_up_of(launch_of(callee, reading, scope), *small, callee.source.tolerance,
                                     ignore_border ? small->reach : 0),
                           *original, holding);
  } catch (const std::exception&) {
    if (sides_.gpu->fault()) attempt.outcome = Attempt::Outcome::faulted;
  }
  write_down(key, attempt);
  if (attempt.outcome == Attempt::Outcome::faulted) observer_.card_lost("a trial faulted");
  observer_.blame("");
  return attempt;
}

}  // namespace photofinish::user
