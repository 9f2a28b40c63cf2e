#include "app/engine/4_timing/timer_choice.hpp"

#include <algorithm>
#include <array>

#include "app/engine/4_timing/calibration.hpp"
#include "app/engine/4_timing/host_time.hpp"

namespace photofinish {
namespace {

bool leaves_the_right_answer(VariantRun& run, const std::function<void(const Call&)>& make_call) {
  const Call call = run.arena->reset_first_set(run.prepared.target);
  const DeadlineScope watched = run.deadline(run.kernel.demand.call_ns + 1e9);
  make_call(call);
  bool right = true;
  try {
    run.arena->inspect(run.prepared, 1);
  } catch (const WrongAnswer&) {
    right = false;
  }
  run.card->wait();
  return right;
}

/// CUDA events miss work in other streams. To detect it, stall the call's stream and queue a wipe of the
/// output: work elsewhere runs early, and is wiped.
bool uses_only_its_stream(VariantRun& run, double hold_ns) {
  run.card->wait();
  return leaves_the_right_answer(run, [&](const Call& call) {
    run.card->hold(std::min(2 * run.kernel.demand.call_ns + hold_ns, 1e9));
    run.arena->wipe_first_set();
    run.prepared.call(call);
  });
}

void make_timer(VariantRun& run, Capture capture) {
  const DeadlineScope watched = run.deadline(run.kernel.demand.call_ns, capture == Capture::allowed);
  run.kernel.timer = run.side->make_timer(run.arena->rotation(run.prepared), capture);
}

/// Returns false, and no valid timer, if the call also works in another stream.
bool make_timer_in_its_stream(VariantRun& run) {
  // A returned array cannot be wiped, so for Python only a graph is proof.
  const bool can_probe = !run.prepared.interpreted;
  if (can_probe && !uses_only_its_stream(run, 2e6)) return false;
  Capture capture = run.variant.capture;
  make_timer(run, capture);
  // A graph replays only what the call put in the stream, and nothing that it did on the host.
  const auto replay = [&](const Call&) { run.kernel.timer->time(std::array{Batch{0, 1}}); };
  for (int replays = 0; replays < 2 && capture == Capture::allowed; ++replays) {
    if (leaves_the_right_answer(run, replay)) continue;
    capture = Capture::forbidden;
    make_timer(run, capture);
  }
  // A correct graph replay is proof. Otherwise the short stall may have ended too soon, on a busy machine.
  return run.kernel.timer->kind() == TimerKind::graph_events ||
         (can_probe && uses_only_its_stream(run, 16e6) && uses_only_its_stream(run, 64e6));
}

void make_timer_for_the_whole_card(VariantRun& run) {
  run.add_note(std::string(run.prepared.interpreted ? "it cannot be recorded as a CUDA graph"
                                                    : "its work is not in call.stream's order") +
               ", so each call waits for the whole card, and that is in its time");
  run.prepared.call = [card = run.card, unordered = run.prepared.call](const Call& call) {
    card->wait();
    unordered(call);
    card->wait();
  };
  make_timer(run, Capture::forbidden);
}

void make_timer_for_users_gpu_code(VariantRun& run) {
  if (!make_timer_in_its_stream(run)) make_timer_for_the_whole_card(run);
  if (run.kernel.timer->kind() == TimerKind::events && !run.prepared.interpreted)
    run.add_note(
        "timed by events around plain calls, since it waits for the card: that includes its launches, waits, "
        "allocations and host code");
}

}  // namespace

std::unique_ptr<Timer> make_plain_timer(VariantRun& run) {
  const Rotation rotation = run.arena->rotation(run.prepared);
  if (run.prepared.works_on_host) return run.card->make_waiting_timer(rotation);
  return run.side->make_timer(rotation, run.variant.on_gpu ? Capture::allowed : Capture::forbidden);
}

void choose_timer(VariantRun& run) {
  const Variant& variant = run.variant;
  if (variant.users_code && variant.on_gpu && !run.prepared.works_on_host) {
    make_timer_for_users_gpu_code(run);
  } else {
    const DeadlineScope watched = run.deadline(run.kernel.demand.call_ns);
    run.kernel.timer = make_plain_timer(run);
  }
  calibrate(run, run.kernel);
  const bool leaves_host_out = variant.on_gpu && run.kernel.timer->kind() != TimerKind::events;
  if (leaves_host_out && (run.race.conditions.transfers || variant.users_code)) add_host_time(run);
  if (variant.users_code && run.kernel.timer->kind() == TimerKind::gated_events)
    run.add_note(
        "timed by events around calls that were queued in advance: all their work on the card, and the gaps "
        "between launches");
}

}  // namespace photofinish
