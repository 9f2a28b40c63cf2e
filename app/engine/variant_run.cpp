#include "app/engine/variant_run.hpp"

#include <omp.h>

#include <algorithm>
#include <utility>

#include "app/machine/host.hpp"
#include "app/machine/host_side.hpp"
#include "app/support/clock.hpp"
#include "app/support/interrupt.hpp"

namespace photofinish {
namespace {

void wait_for_other_threads(double limit_s) {
  const double end_ns = wall_ns() + limit_s * 1e9;
  while (other_threads_running() && wall_ns() < end_ns) quiet_idle_threads();
}

/// Ten seconds plus a very slow kernel's time, or else the user's --max-time. A variant may always be ten
/// times slower than the user's own reference.
double call_limit_s(const RaceContext& race) {
  const DeclaredCase& declared = race.loaded.declared;
  const std::optional<double> budget_ns = race.conditions.stopping.budget_ns;
  const double limit_s = budget_ns ? std::max(2.0, *budget_ns / 1e9) : 10 + declared.operation_count() / 2e10;
  return declared.users_code ? std::max(limit_s, 10 * race.loaded.answer_ns() / 1e9) : limit_s;
}

}  // namespace

const Series* VariantRun::end_to_end() const {
  const auto found = routes.find(race.conditions.host_memory);
  return found != routes.end() && found->second.timer ? &found->second : nullptr;
}

std::vector<Series*> VariantRun::series() {
  std::vector<Series*> timed;
  for (Series* each : {&kernel, &host, &card_alone, &stream}) {
    if (each->timer) timed.push_back(each);
  }
  for (auto& [memory, each] : routes) {
    if (each.timer) timed.push_back(&each);
  }
  return timed;
}

void VariantRun::retire(Status status, std::string reason) {
  const Status if_wrong = variant.trial_hints.if_wrong;
  result.status = status == Status::wrong || if_wrong == Status::skipped ? if_wrong : status;
  result.reason = status == Status::skipped ? std::move(reason)
                                            : variant.trial_hints.before + reason + variant.trial_hints.after;
}

void VariantRun::skip(Skip why, std::string reason) {
  retire(Status::skipped, std::move(reason));
  result.skip = why;
}

void VariantRun::add_note(const std::string& text) {
  result.note = result.note ? *result.note + "; " + text : text;
}

void VariantRun::release() {
  race.observer.blame(result.label());
  const DeadlineScope watched = deadline();
  for (Series* each : series()) each->timer.reset();
  prepared = {};
  race.observer.blame("");
}

void VariantRun::attempt(const std::function<void()>& step) {
  if (!racing()) return;
  race.observer.blame(result.label());
  const int common_threads = omp_get_max_threads();
  omp_set_num_threads(threads.value_or(common_threads));
  try {
    step();
  } catch (const Interrupted&) {
    throw;
  } catch (const UsageError&) {
    throw;
  } catch (const Unavailable& error) {
    retire(Status::skipped, error.what());
  } catch (const WrongAnswer& error) {
    retire(Status::wrong, error.what());
  } catch (const std::exception& error) {
    retire(Status::failed, error.what());
  } catch (...) {
    retire(Status::failed, "it threw something that is not a std::exception");
  }
  // A thread that it left behind would go on writing into buffers that the next variant uses.
  if (variant.users_code && !racing()) wait_for_other_threads(call_limit_s(race));
  threads = omp_get_max_threads();
  omp_set_num_threads(common_threads);
  if (const auto fault = racing() || card == nullptr ? std::nullopt : card->fault()) {
    const std::string reason = *fault + ". To find the line, run this command under compute-sanitizer";
    retire(Status::failed, reason);
    race.observer.card_lost(reason);
  }
  race.observer.blame("");
}

DeadlineScope VariantRun::deadline(double expected_ns, bool capturing) const {
  return {race.observer, {variant.users_code ? call_limit_s(race) + 4 * expected_ns / 1e9 : 0, capturing}};
}

double VariantRun::call_once(const Call& call) const {
  throw_if_interrupted();
  const DeadlineScope watched = deadline(kernel.demand.call_ns);
  return side->call_once(prepared.call, call);
}

Outcome VariantRun::observe(Arena& buffers, const LoadedCase& inputs,
                            const std::function<void()>& make_call) const {
  throw_if_interrupted();
  std::vector<std::byte> on_return;
  {
    const DeadlineScope watched = deadline(kernel.demand.call_ns);
    make_call();
    buffers.collect_returned(prepared, 1);
    on_return = buffers.sample_outputs();
  }
  Outcome outcome = buffers.outcome(prepared, inputs);
  if (on_return != buffers.sample_outputs())
    throw WrongAnswer(
        "its output went on changing after the call had returned; a call must wait for the threads that do "
        "its work");
  return outcome;
}

void VariantRun::forbid_printing(const std::function<void()>& calls) const {
  if (!variant.users_code) return calls();
  static_cast<void>(race.observer.printed());
  calls();
  if (race.observer.printed())
    throw Unavailable("it prints, and that would be timed too; take out the printf");
}

std::size_t hash_of(const BufferValues& outputs) {
  std::size_t hash = 0;
  for (const std::vector<std::byte>& bytes : outputs)
    hash = 31 * hash +
           std::hash<std::string_view>()({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  return hash;
}

void VariantRun::check_with_fallback(const std::function<void()>& check) {
  try {
    check();
  } catch (const WrongAnswer&) {
    if (!prepared.fallback) throw;
    prepared.call = std::exchange(prepared.fallback, nullptr);
    fell_back = true;
    add_note(prepared.fallback_note);
    check();
  }
}

}  // namespace photofinish
