#include "app/report/findings/notes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "app/record/names.hpp"
#include "app/report/findings/costs.hpp"
#include "app/report/findings/standings.hpp"
#include "app/support/grouped.hpp"
#include "app/support/text.hpp"
#include "app/support/units.hpp"

namespace photofinish {
namespace {

std::string host_clause(const Timing& timing) {
  if (!timing.kernel_ns || !timing.host_ns) return "";
  // The host's part is timed in calls of its own, so it can read longer than the whole.
  return fmt::format("its time includes {} of work on the host, and its kernels alone take {}",
                     format_time(std::min(timing.host_ns->median, timing.time_ns.median)),
                     format_time(timing.kernel_ns->median));
}

/// The record joins a variant's notes with semicolons.
std::string as_sentences(const std::string& note) {
  std::vector<std::string> sentences = split(note, "; ");
  for (std::string& each : sentences) each = capitalised(each);
  return fmt::format("{}.", fmt::join(sentences, ". "));
}

}  // namespace

std::string kernel_note(const TimedVariant& kernel) {
  std::vector<std::string> notes{host_clause(*kernel.timing), kernel.variant->note.value_or("")};
  std::erase(notes, "");
  return notes.empty() ? "" : as_sentences(fmt::format("{}", fmt::join(notes, "; ")));
}

std::vector<std::string> input_notes(const CaseResult& result) {
  std::vector<std::string> notes = result.notes.value_or(std::vector<std::string>());
  for (std::string& note : notes) {
    if (!note.ends_with('.')) note += '.';
  }
  return notes;
}

std::vector<std::string> measurement_notes(const CaseResult& result, std::span<const TimedVariant> told) {
  Grouped<std::string> labels_by_note;
  std::map<std::string, CacheState> unmet_caches;
  for (const TimedVariant& each : timed_variants(result)) {
    const VariantResult& variant = *each.variant;
    const bool is_told = std::ranges::any_of(told, [&](const TimedVariant& other) {
      return kernel_name(*other.variant) == kernel_name(variant) && other.variant->note == variant.note;
    });
    if (variant.note && !is_told) {
      labels_by_note.add(variant.kernel ? as_sentences(*variant.note) : *variant.note + ".",
                         variant.kernel ? kernel_name(variant) : each.label());
    }
    if (const std::string host = host_clause(*each.timing);
        !host.empty() && std::ranges::count(told, each) == 0)
      labels_by_note.add(host + ".", each.label());
    if (each.timing->cache.state != result.params.cache)
      unmet_caches[each.on_gpu() ? "GPU" : "CPU"] = each.timing->cache.state;
  }
  std::vector<std::string> notes;
  notes.reserve(labels_by_note.size() + unmet_caches.size());
  for (const auto& [note, labels] : labels_by_note)
    notes.push_back(fmt::format("{}: {}", fmt::join(labels, ", "), note));
  for (const auto& [side, state] : unmet_caches) {
    notes.push_back(fmt::format("The {}'s cache was {}, not {}.", side,
                                state == CacheState::mixed ? "partly warm" : name_of(state),
                                name_of(result.params.cache)));
  }
  return notes;
}

std::string startup_note(const CaseResult& result, const Machine& machine) {
  const std::optional<TimedVariant> gpu = featured_gpu(result);
  if (!gpu) return "";
  std::string text = fmt::format("Start-up takes {}, once", format_time(startup_ns(*gpu, machine)));
  if (const auto calls = payback_calls(result, machine))
    text += ", and is paid back after " + format_calls(*calls);
  for (const TimedVariant& each : contenders(result)) {
    if (each != gpu && each.timing->startup_ns.value_or(0) >= 10e6)
      text += fmt::format("; with {} it takes {}", each.label(), format_time(startup_ns(each, machine)));
  }
  return text + ".";
}

}  // namespace photofinish
