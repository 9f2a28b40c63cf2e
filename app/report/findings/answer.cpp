#include "app/report/findings/answer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "app/record/names.hpp"
#include "app/record/params.hpp"
#include "app/report/findings/costs.hpp"
#include "app/support/text.hpp"
#include "app/support/units.hpp"

namespace photofinish {

std::string short_size(const std::string& size) {
  const std::vector<std::string> sides = split(size, "x");
  return std::ranges::count(sides, sides.front()) == std::ssize(sides) ? sides.front() : size;
}

std::string case_name(const CaseResult& result) { return result.workload + " " + result.params.size; }

std::vector<std::string> case_phrases(const CaseResult& result) {
  std::vector<std::string> phrases;
  if (result.image) phrases.push_back(*result.image);
  if (result.taps) phrases.push_back("taps " + *result.taps);
  std::ranges::copy(param_phrases(result.params), std::back_inserter(phrases));
  return phrases;
}

std::string case_title(const CaseResult& result, const std::optional<std::string>& size) {
  const Params& params = result.params;
  std::vector<std::string> parts{result.workload + " " + size.value_or(params.size)};
  std::ranges::copy(case_phrases(result), std::back_inserter(parts));
  if (params.cache == CacheState::warm) parts.emplace_back("warm cache");
  if (params.host_memory != HostMemory::pinned)
    parts.push_back(fmt::format("{} memory", name_of(params.host_memory)));
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string ceiling_clause(const TimedVariant& subject) {
  const Ceiling& ceiling = subject.timing->ceiling;
  const Names<3> limits{"memory bandwidth", "arithmetic",
                        subject.on_gpu() ? "the cost of a launch" : "the cost of a call"};
  // Without a count of its arithmetic, there is no telling what holds back a job that is so far from this
  // ceiling.
  if (ceiling.bound == Bound::memory && !ceiling.peak_flop_per_s && ceiling.fraction < 0.1)
    return fmt::format("is {} times slower than a copy of the job's bytes",
                       format_number(1 / ceiling.fraction));
  return fmt::format(
      "{} its ceiling, which {} sets",
      beats_ceiling(ceiling.fraction) ? "beats" : "reaches " + format_share(ceiling.fraction) + " of",
      limits.at(static_cast<std::size_t>(ceiling.bound)));
}

std::string time_sentence(const CaseResult& result) {
  const HostMemory memory = result.params.host_memory;
  const std::optional<TimedVariant> gpu = featured_gpu(result);
  const std::optional<TimeSplit> parts = gpu ? time_split(*gpu, memory, result) : std::nullopt;
  if (!gpu || !parts) return "";
  return fmt::format("From {} memory, a call of {} takes {}: upload {}, {} {}, download {}.", name_of(memory),
                     gpu->label(), format_time(parts->total_ns), format_time(parts->upload_ns),
                     gpu->timing->kernel_ns || gpu->timing->decode_ns ? "host and kernel" : "kernel",
                     format_time(parts->kernel_ns), format_time(parts->download_ns));
}

std::string stream_sentence(const CaseResult& result) {
  const TransferTimes* pinned = transfers_of(result, HostMemory::pinned);
  const std::optional<TimedVariant> gpu = featured_gpu(result);
  if (pinned == nullptr || !gpu || !gpu->timing->stream_frames_per_s) return "";
  const double rate = gpu->timing->stream_frames_per_s->median;
  std::string text =
      fmt::format("With those three overlapped, a stream from pinned memory runs at {} frames a second",
                  format_number(rate));
  if (const auto& both_ns = pinned->both_ways_ns) {
    const double bus_rate = 1e9 * result.work.frames.value_or(1) / both_ns->median;
    text += rate > 0.95 * bus_rate ? ", which is all that the bus can carry"
                                   : fmt::format("; the bus could carry {}", format_number(bus_rate));
  }
  return text + ".";
}

}  // namespace photofinish
