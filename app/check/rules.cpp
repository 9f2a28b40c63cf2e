#include "app/check/rules.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/support/units.hpp"

namespace photofinish::check {
namespace {

std::string time_text(auto nanoseconds) { return format_time(static_cast<double>(nanoseconds)); }

bool is_large(double part_ns, double share, const Evidence& seen) {
  return part_ns > timestamp_error_ns && part_ns > share * seen.length();
}

bool waits(const Call& call) { return call.role == Role::wait; }

/// Whether the timing thread waited after the launch of the work that ended last.
bool waits_later(const Evidence& seen) {
  return std::ranges::any_of(seen.calls, [&](const Call& call) {
    return call.thread == seen.repeat->thread && call.span.start > seen.last_to_end->launched_at &&
           waits(call);
  });
}

/// Whether any call blocks the host until the GPU has caught up.
bool blocks_on_gpu(const Evidence& seen) {
  return std::ranges::any_of(seen.calls, waits) || std::ranges::any_of(seen.launched, &Work::is_transfer) ||
         std::ranges::any_of(seen.calls, [&](const Call& call) {
           return call.role == Role::allocation &&
                  call.span.end + timestamp_error_ns > seen.window.start + seen.backlog_before;
         });
}

Strength left_unfinished(const Evidence& seen) {
  if (seen.repeat->stream || seen.last_to_end == nullptr) return Strength::none;
  // In a pipeline, the GPU backlog at the start offsets that at the stop. A program that never waits is no
  // pipeline: it measures launch overhead, and later a full launch queue.
  const Time left_ns = seen.backlog_after - (blocks_on_gpu(seen) ? seen.backlog_before : 0);
  // Durations compare more precisely than host and GPU timestamps.
  const bool outlasts =
      seen.kernel_ns == seen.gpu_ns && static_cast<double>(seen.gpu_ns) > 1.1 * seen.length();
  if (!is_large(static_cast<double>(left_ns), 0.1, seen) && !(outlasts && !blocks_on_gpu(seen)))
    return Strength::none;
  return seen.caused_last && (seen.kernels > 0 || seen.last_to_end->kind != WorkKind::fill) ? Strength::error
                                                                                            : Strength::note;
}

bool waits_first(const Evidence& seen) {
  const auto first = std::ranges::find_if(seen.calls, waits);
  return first != seen.calls.end() && std::ranges::none_of(seen.launched, [&](const Work& work) {
           return work.kind == WorkKind::kernel && work.launched_at < first->span.start;
         });
}

Strength no_sync(const Evidence& seen) {
  if (seen.repeat->stream) return seen.repeat->reading_ns ? Strength::none : Strength::error;
  if (seen.last_to_end == nullptr || waits_later(seen)) return Strength::none;
  const Strength strength = left_unfinished(seen);
  if (strength != Strength::none) return waits_first(seen) ? Strength::none : strength;
  // A short kernel may be done by luck.
  const bool just_launched = seen.window.end - seen.last_to_end->launched_at < 10 * timestamp_error_ns;
  // JAX waits in another thread, or for a host function that it launches after the work.
  const bool never_waits = seen.waited_ns < timestamp_error_ns &&
                           std::ranges::none_of(
                               seen.calls,
                               [&](const Call& call) {
                                 return call.span.start > seen.last_to_end->launched_at &&
                                        call.role != Role::last_error && call.role != Role::other;
                               });
  return seen.last_to_end->kind == WorkKind::kernel && just_launched && never_waits ? Strength::note
                                                                                    : Strength::none;
}

Strength sync_before_launch(const Evidence& seen) {
  const Strength strength = left_unfinished(seen);
  return strength != Strength::none && waits_first(seen) && !waits_later(seen) ? strength : Strength::none;
}

std::string unfinished_proof(const Evidence& seen) {
  if (!seen.repeat->reading_ns)
    return "cudaEventElapsedTime() failed, since the GPU had not reached the stop event.";
  if (seen.backlog_after <= timestamp_error_ns)
    return fmt::format("Nothing waited for the GPU work launched there, which took {}.",
                       time_text(seen.gpu_ns));
  return fmt::format("The GPU work launched there took {}, and had not finished: it ended {} after the stop.",
                     time_text(seen.gpu_ns), time_text(seen.backlog_after));
}

std::string waited_first_proof(const Evidence& seen) {
  return unfinished_proof(seen) + " The program waited for the GPU before the launch, and not after it.";
}

Strength wrong_stream(const Evidence& seen) {
  const Repeat& repeat = *seen.repeat;
  if (!repeat.stream) {
    const Strength strength = left_unfinished(seen);
    if (strength == Strength::none || !waits_later(seen)) return Strength::none;
    // Waiting for only part of the work may be deliberate.
    const bool got_some = seen.kernels > 1 && std::ranges::any_of(seen.launched, [&](const Work& work) {
                            return work.kind == WorkKind::kernel && work.span.end < repeat.span.end;
                          });
    return got_some ? Strength::note : strength;
  }
  if (!repeat.reading_ns || !is_large(static_cast<double>(seen.gpu_ns - *repeat.reading_ns), 0.1, seen))
    return Strength::none;
  const bool has_its_own = std::ranges::any_of(seen.launched, [&](const Work& work) {
    return work.stream == repeat.stream || work.thread != repeat.thread;
  });
  return has_its_own ? Strength::note : Strength::error;
}

std::string wrong_stream_proof(const Evidence& seen) {
  return seen.repeat->stream
             ? fmt::format(
                   "The GPU work launched between its events took {}, in a stream that they do not wait for.",
                   time_text(seen.gpu_ns))
             : unfinished_proof(seen) + " The program waited, but for another stream or event.";
}

Strength cold_start(const Evidence& seen) {
  const double startup_ns = seen.parts[Part::startup];
  const double unwatched_ns = seen.length() - seen.parts[Part::watching];
  if (startup_ns < timestamp_error_ns || startup_ns < 0.1 * unwatched_ns || seen.launched.empty())
    return Strength::none;
  // CUPTI slows a first launch, so that alone must dwarf the work. A library's start-up is only partly
  // visible, so less than half will do.
  const double work_ns = std::max(static_cast<double>(seen.gpu_ns), seen.parts[Part::copies]);
  const bool dominates = (startup_ns > 1e6 && startup_ns > 0.5 * unwatched_ns) ||
                         (startup_ns > 5 * work_ns && startup_ns > 0.3 * unwatched_ns);
  return seen.kernels > 0 && dominates ? Strength::error : Strength::note;
}

std::string cold_start_proof(const Evidence& seen) {
  return fmt::format(
      "Starting CUDA and compiling or loading code, which happens only once, took {} of that. The GPU work "
      "took {}.",
      time_text(seen.parts[Part::startup]), time_text(seen.gpu_ns));
}

Strength earlier_work(const Evidence& seen) {
  const double charged_ns = std::min(seen.parts[Part::waiting], static_cast<double>(seen.waited_ns)) -
                            static_cast<double>(seen.backlog_after);
  if (!is_large(charged_ns, 0.05, seen)) return Strength::none;
  if (seen.launched.empty()) return std::ranges::any_of(seen.calls, waits) ? Strength::none : Strength::note;
  return is_large(charged_ns, 0.2, seen) ? Strength::error : Strength::note;
}

std::string earlier_work_proof(const Evidence& seen) {
  return fmt::format(
      "For {} of that it waited for GPU work that was launched before it began. Its own took {}.",
      time_text(seen.parts[Part::waiting]), time_text(seen.gpu_ns));
}

Strength cpu_clock(const Evidence& seen) {
  if (!seen.repeat->counts_cpu_time) return Strength::none;
  constexpr Time tick_ns = 10'000'000;  // Some systems count CPU time in these.
  const Time reading = seen.repeat->reading_ns.value_or(0);
  const Time error_ns = std::abs(reading - seen.window.length());
  if (error_ns < (reading % tick_ns == 0 ? 2 * tick_ns : tick_ns / 10) || 4 * error_ns < seen.window.length())
    return Strength::none;
  return seen.parts[Part::startup] + seen.parts[Part::watching] > 0.1 * seen.length() ? Strength::note
                                                                                      : Strength::error;
}

std::string cpu_clock_proof(const Evidence& seen) {
  return fmt::format(
      "In truth {} went by. This clock counts CPU time: that of all threads, and none while they sleep.",
      time_text(seen.length()));
}

Strength launch_overhead(const Evidence& seen) {
  constexpr Time short_kernel_ns = 10'000;
  const bool holds = seen.kernels > 0 && seen.kernel_ns < short_kernel_ns * static_cast<Time>(seen.kernels) &&
                     static_cast<double>(seen.kernel_ns) < 0.6 * seen.length() &&
                     seen.parts[Part::launches] + seen.parts[Part::kernels] > 0.3 * seen.length();
  return holds ? Strength::note : Strength::none;
}

std::string launch_overhead_proof(const Evidence& seen) {
  return fmt::format(
      "Its kernels ran for only {}, in {} launch{}. Most of the rest is the cost of launching, which "
      "being watched adds to.",
      time_text(seen.kernel_ns), format_count(seen.kernels), seen.kernels == 1 ? "" : "es");
}

double pageable_bytes(const Evidence& seen) {
  std::uint64_t bytes = 0;
  for (const Work& work : seen.launched) bytes += work.pageable ? work.size : 0;
  return static_cast<double>(bytes);
}

Strength pageable_memory(const Evidence& seen) {
  return pageable_bytes(seen) >= 1e6 && is_large(seen.parts[Part::copies], 0.25, seen) ? Strength::note
                                                                                       : Strength::none;
}

std::string pageable_proof(const Evidence& seen) {
  return fmt::format("Copies took {} of that, and moved {} from or to pageable memory.",
                     time_text(seen.parts[Part::copies]), format_bytes(pageable_bytes(seen)));
}

}  // namespace

const std::array<Rule, rule_count>& rules() {
  static constexpr std::array all{Rule{"no-sync", no_sync, unfinished_proof},
                                  Rule{"sync-before-launch", sync_before_launch, waited_first_proof},
                                  Rule{"wrong-stream", wrong_stream, wrong_stream_proof},
                                  Rule{"cold-start", cold_start, cold_start_proof},
                                  Rule{"memcpy-as-sync", earlier_work, earlier_work_proof},
                                  Rule{"cpu-clock", cpu_clock, cpu_clock_proof},
                                  Rule{"launch-overhead", launch_overhead, launch_overhead_proof},
                                  Rule{"pageable-memory", pageable_memory, pageable_proof}};
  static_assert(std::string_view(all[cold_start_rule].pitfall) == "cold-start");
  return all;
}

}  // namespace photofinish::check
