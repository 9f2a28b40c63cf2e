#include "app/user/kernels/trial_runner.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/engine/1_case/answer.hpp"
#include "app/engine/3_checks/diagnosis.hpp"
#include "app/record/params.hpp"
#include "app/support/hash.hpp"
#include "app/support/interrupt.hpp"

namespace photofinish::user {
namespace {

constexpr double most_operations = 2e11;
constexpr double most_bytes = 300e6;

std::string name_of_attempt(const Callee& callee, const CandidateCall& candidate, const DeclaredCase& small) {
  const Arguments& arguments = candidate.arguments;
  return fmt::format("{} {} {} {} {} {} {} {} {} {}", callee.code.string(), callee.kernel.symbol,
                     small.title(), fmt::join(param_assignments(small.params), " "),
                     as_options(proposal_for(callee, candidate, CallScope(small))),
                     static_cast<int>(arguments.buffer_layout.start), arguments.buffer_layout.uses_up_input,
                     arguments.partial_sums, arguments.weights, arguments.weights_pitch);
}

/// Scores a sample of a few thousand values. Writing a value at all earns a little, as does staying in
/// bounds. A zero earns nothing, as the output may have started so.
double closeness_of(const Outcome& outcome, const LoadedCase& loaded) {
  const std::size_t index = loaded.declared.first_output();
  const BufferSpec& buffer = loaded.declared.buffers[index];
  const ConstBytes output = outcome.outputs[index];
  const ValueCheck check = loaded.value_check(index, Tolerance{is_floating(buffer.element) ? 0.02 : 40});
  const std::int64_t values = BufferShape(buffer).values();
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
  return score / looked_at + (outcome.stray_write.empty() ? 0.1 : 0);
}

/// A transposed square output counts too: a kernel bug, not a wrong call.
double agreement_of(const Outcome& outcome, const LoadedCase& loaded) {
  const std::size_t index = loaded.declared.first_output();
  const BufferSpec& buffer = loaded.declared.buffers[index];
  if (loaded.right(index).empty()) return 0;
  const ValueCheck check = loaded.value_check(index, Tolerance{is_floating(buffer.element) ? 0.02 : 1});
  const BufferShape layout(buffer);
  double in_place = 0;
  double transposed = 0;
  double looked_at = 0;
  for (std::int64_t i = 0; i < layout.values(); i += layout.values() / 4001 + 1, ++looked_at) {
    const std::int64_t mirrored =
        (layout.x(i) * layout.width + layout.y(i)) * layout.channels + i % layout.channels;
    in_place += check.passes(outcome.outputs[index], i, i) ? 1 : 0;
    transposed += layout.width == layout.height && check.passes(outcome.outputs[index], i, mirrored) ? 1 : 0;
  }
  return std::max(in_place, transposed) / looked_at;
}

/// Whether each row and column of the border is constant, away from the corners.
bool is_even_along_the_edges(const BufferSpec& image, ConstBytes pixels, int reach) {
  const BufferShape layout(image);
  const auto at = [&](std::int64_t x, std::int64_t y, std::int64_t i) {
    return std::to_integer<int>(pixels[(y * layout.width + x) * layout.channels + i % layout.channels]);
  };
  for (std::int64_t i = 0; i < layout.values(); ++i) {
    const std::int64_t x = layout.x(i);
    const std::int64_t y = layout.y(i);
    const bool at_a_side = x < reach || x >= layout.width - reach;
    const bool at_an_end = y < reach || y >= layout.height - reach;
    const int in_the_middle = at_a_side ? at(x, layout.height / 2, i) : at(layout.width / 2, y, i);
    // Pixels near a corner may read into the next row, which is adjacent in memory.
    const bool near_a_corner =
        (x <= reach || x >= layout.width - reach - 1) && (y <= reach || y >= layout.height - reach - 1);
    if (at_a_side != at_an_end && !near_a_corner && std::abs(at(x, y, i) - in_the_middle) > 1) return false;
  }
  return true;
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

TrialRunner::TrialRunner(const DeclaredCase& model, Sides sides, Observer& observer,
                         const std::filesystem::path& folder)
    : model_(model), sides_(std::move(sides)), observer_(observer) {
  std::ifstream earlier(folder / "trials");
  std::string key;
  int outcome = 0;
  for (Attempt each; earlier >> key >> outcome >> each.closeness >> each.largest_error >> each.agreement >>
                     each.varies >> each.took_ns;) {
    each.outcome = static_cast<Attempt::Outcome>(outcome);
    attempts_[key] = each;
  }
  journal_.open(folder / "trials", std::ios::app);
}

const DeclaredCase* TrialRunner::declared(const Probe& probe) {
  const auto [found, is_new] = probes_.try_emplace(probe);
  std::optional<DeclaredCase>& made = found->second.declared;
  if (is_new) {
    std::map<std::string, std::string> params = probe.params;
    params["image"] = "";  // The user's image may be too plain to tell candidates apart.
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

const LoadedCase* TrialRunner::loaded(const Probe& probe) {
  ProbeCase& probe_case = probes_.at(probe);
  try {
    if (!probe_case.loaded)
      compute_answer(probe_case.loaded.emplace(probe_case.declared.value()), *sides_.cpu, {}, observer_);
  } catch (const UsageError&) {
    probe_case.has_answer = false;  // The race says why, if it fails there too.
  }
  return probe_case.has_answer ? &probe_case.loaded.value() : nullptr;
}

void TrialRunner::write_down(const std::string& key, const Attempt& attempt) {
  attempts_[key] = attempt;
  journal_ << fmt::format("{} {} {} {} {} {:d} {}\n", key, static_cast<int>(attempt.outcome),
                          attempt.closeness, attempt.largest_error, attempt.agreement, attempt.varies,
                          attempt.took_ns)
           << std::flush;
}

Attempt TrialRunner::make_attempt(const detail::SetUp& set_up, const LoadedCase& given,
                                  const BufferLayout& buffer_layout) {
  const LaidOutCase laid_out(given, buffer_layout);
  const LoadedCase& original = laid_out.loaded().original();
  Side& card = *sides_.gpu;
  const DeadlineScope watched(observer_, {5 + original.declared.operation_count() / 2e10});
  const Prepared prepared = laid_out.loaded().prepare(set_up, card.target({}));
  Arena arena(card, laid_out.loaded(), prepared.scratch_bytes, CacheState::warm, Guards::middling);
  static_cast<void>(observer_.printed());
  const double call_ns = card.call_once(prepared.call, arena.reset_first_set(prepared.target));
  if (observer_.printed()) return {};
  const Outcome outcome = arena.outcome(prepared);
  Attempt attempt{
      objection_to(outcome, original, prepared.tolerance) ? Attempt::Outcome::wrong : Attempt::Outcome::right,
      closeness_of(outcome, original),
      has_pixels(original.declared) ? largest_error_of(outcome, original) : 0,
      agreement_of(outcome, original),
      false,
      call_ns};
  if (!attempt.is_right() && attempt.agreement > partly_right && outcome.stray_write.empty()) {
    card.call_once(prepared.call, arena.reset_first_set(prepared.target));
    attempt.varies = arena.outcome(prepared).outputs != outcome.outputs;
  }
  return attempt;
}

Attempt TrialRunner::journalled(const std::string& what, const std::function<Attempt()>& try_it) {
  const std::string key = content_hash(what);
  if (attempts_.contains(key)) return attempts_.at(key);
  throw_if_interrupted();
  write_down(key, {});
  observer_.blame("trial " + key);
  Attempt attempt{Attempt::Outcome::wrong, -1};
  try {
    attempt = try_it();
  } catch (const std::exception&) {
    if (sides_.gpu->fault()) attempt.outcome = Attempt::Outcome::faulted;
  }
  write_down(key, attempt);
  if (attempt.outcome == Attempt::Outcome::faulted) observer_.card_lost("a trial faulted");
  observer_.blame("");
  return attempt;
}

Attempt TrialRunner::attempt(const Callee& callee, const CandidateCall& candidate, const Probe& probe,
                             bool ignore_border) {
  const DeclaredCase* small = declared(probe);
  const LoadedCase* original = small != nullptr ? loaded(probe) : nullptr;
  if (original == nullptr) return {Attempt::Outcome::wrong, -1};
  return journalled(name_of_attempt(callee, candidate, *small) + (ignore_border ? " inside" : ""), [&] {
    return make_attempt(set_up_of(launch_of(callee, candidate, CallScope(*small)), *small,
                                  callee.source.tolerance, ignore_border ? small->reach : 0),
                        *original, candidate.arguments.buffer_layout);
  });
}

Border TrialRunner::border_of(const Callee& callee, const CandidateCall& candidate, const Probe& probe) {
  if (attempt(callee, candidate, probe, false).is_right()) return Border::as_ours;
  const DeclaredCase& small = *declared(probe);
  const std::size_t output = small.first_output();
  // The two kinds of guard hold different bytes, which exposes an out-of-bounds read.
  const auto output_with_guards = [&](Guards guards, const LoadedCase& original) {
    const LaidOutCase laid_out(original, candidate.arguments.buffer_layout);
    const DeadlineScope watched(observer_, {5});
    const Prepared prepared = laid_out.loaded().prepare(
        set_up_of(launch_of(callee, candidate, CallScope(small)), small, {}, 0), sides_.gpu->target({}));
    Arena arena(*sides_.gpu, laid_out.loaded(), 0, CacheState::warm, guards);
    sides_.gpu->call_once(prepared.call, arena.reset_first_set(prepared.target));
    return arena.outcome(prepared).outputs.at(output);
  };
  const Attempt found = journalled(name_of_attempt(callee, candidate, small) + " border", [&] {
    constexpr std::byte light_grey{200};
    LoadedCase flat(small, {std::vector(small.buffers.front().bytes(), light_grey), {}});
    compute_answer(flat, *sides_.cpu, {}, observer_);
    const std::vector<std::byte> of_flat = output_with_guards(Guards::middling, flat);
    const bool has_a_rule = is_even_along_the_edges(small.buffers[output], of_flat, small.reach) &&
                            of_flat == output_with_guards(Guards::narrow, flat) &&
                            output_with_guards(Guards::middling, *loaded(probe)) ==
                                output_with_guards(Guards::narrow, *loaded(probe));
    std::vector<std::byte> before(of_flat.size());
    poison(small.buffers[output], flat.right(output), before);
    return Attempt{has_a_rule ? Attempt::Outcome::right : Attempt::Outcome::wrong,
                   of_flat.front() == before.front() ? 0.0 : 1.0};
  });
  if (!found.is_right()) return Border::garbage;
  return found.closeness > 0 ? Border::own_rule : Border::unwritten;
}

}  // namespace photofinish::user
