#include "app/report/findings/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <tuple>

#include "app/report/findings/answer.hpp"
#include "app/report/findings/speedups.hpp"
#include "app/support/text.hpp"

namespace photofinish {
namespace {

/// Without what changes along a sweep. A longer batch may read more of a folder's files.
Params fixed_params(const CaseResult& result, bool in_batches) {
  Params params = result.params;
  params.values.erase("reference_hash");
  if (!in_batches) params.size.clear();
  if (in_batches)
    std::erase_if(params.values,
                  [](const auto& each) { return each.first == "batch" || each.first == "image_hash"; });
  return params;
}

bool continues(const Sweep& sweep, const CaseResult& next) {
  const CaseResult& last = *sweep.back();
  const bool in_batches = last.work.frames != next.work.frames;
  return last.workload == next.workload && last.image == next.image &&
         (sweep.size() == 1 || in_batches == is_over_batches(sweep)) &&
         fixed_params(last, in_batches) == fixed_params(next, in_batches);
}

/// Cases with equal work stay in the record's order.
auto order_in_sweep(const CaseResult* result) {
  return std::tuple(result->work.flops, result->work.bytes, result);
}

/// Whether a side shrinks from one case to the next, as from 2048 to 64x4096x65536. No range spans that.
bool changes_shape(const CaseResult* one, const CaseResult* next) {
  const auto side = [](const std::string& text) { return parse_number<std::uint64_t>(text); };
  return !std::ranges::equal(split(one->params.size, "x"), split(next->params.size, "x"), std::less_equal(),
                             side, side);
}

bool only_grows(const Sweep& cases) {
  return std::ranges::adjacent_find(cases, changes_shape) == cases.end();
}

}  // namespace

std::vector<Sweep> sweeps_of(std::span<const CaseResult> cases) {
  std::vector<Sweep> sweeps;
  for (const CaseResult& result : cases) {
    if (sweeps.empty() || !continues(sweeps.back(), result)) sweeps.emplace_back();
    sweeps.back().push_back(&result);
  }
  for (Sweep& sweep : sweeps) std::ranges::sort(sweep, {}, order_in_sweep);
  return sweeps;
}

bool is_over_batches(const Sweep& sweep) { return sweep.front()->work.frames != sweep.back()->work.frames; }

std::string size_of(const CaseResult* result, const Sweep& sweep) {
  return is_over_batches(sweep) ? fmt::format("batch {}", result->work.frames.value_or(1))
                                : short_size(result->params.size);
}

std::string sweep_title(const Sweep& sweep) {
  if (sweep.size() == 1) return case_title(*sweep.front());
  if (!is_over_batches(sweep))
    return case_title(*sweep.front(), (only_grows(sweep) ? "" : "at ") + sizes_text(sweep, sweep));
  CaseResult first{.workload = sweep.front()->workload,
                   .params = sweep.front()->params,
                   .image = sweep.front()->image,
                   .taps = sweep.front()->taps};
  first.params.values.erase("batch");
  return case_title(first) + ", " + sizes_text(sweep, sweep);
}

std::string sizes_text(const Sweep& some, const Sweep& sweep) {
  if (some.size() == sweep.size() && sweep.size() > 3 && !only_grows(sweep))
    return fmt::format("{} shapes", sweep.size());
  constexpr std::size_t most_parts = 8;
  std::vector<std::string> parts;
  for (auto first = some.begin(); first != some.end();) {
    if (parts.size() >= most_parts && some.end() - first > 1) {
      parts.push_back(fmt::format("{} more", some.end() - first));
      break;
    }
    const auto place = std::ranges::lower_bound(sweep, order_in_sweep(*first), {}, order_in_sweep);
    auto end = std::mismatch(first, some.end(), place, sweep.end()).first;
    if (const auto last = std::adjacent_find(first, end, changes_shape); last != end) end = last + 1;
    const bool is_range = end - first > 2;
    parts.push_back(is_range ? size_of(*first, sweep) + " to " + size_of(*(end - 1), sweep)
                             : size_of(*first, sweep));
    first = is_range ? end : first + 1;
  }
  return listed(parts);
}

BreakEven break_even(const Sweep& sweep, std::optional<HostMemory> transfers) {
  BreakEven found;
  for (const CaseResult* result : sweep) {
    const std::optional<Speedups> gpu = gpu_against_cpu(*result);
    const std::optional<SpeedRatio> ratio = gpu ? gpu->with(transfers) : std::nullopt;
    if (!ratio) {
      found.not_timed.push_back(result);
    } else if (ratio->wins()) {
      found.wins.push_back(result);
      if (found.from == nullptr) found.from = result;
    } else {
      (ratio->undecided() ? found.undecided : found.does_not_win).push_back(result);
      found.from = nullptr;
    }
  }
  return found;
}

std::string break_even_phrase(const BreakEven& found, const Sweep& sweep) {
  if (found.compared() == 0) return "not timed";
  std::string text = "at no size";
  if (found.wins.size() == sweep.size()) {
    text = "at every size";
  } else if (!found.wins.empty()) {
    const bool from_one_size = found.wins.front() == found.from && only_grows(found.wins);
    text = from_one_size ? "from " + size_of(found.from, sweep) : "at " + sizes_text(found.wins, sweep);
  } else if (!found.undecided.empty()) {
    text = "undecided at " + sizes_text(found.undecided, sweep);
  }
  return found.not_timed.empty() ? text
                                 : fmt::format("{} ({} not timed)", text, sizes_text(found.not_timed, sweep));
}

}  // namespace photofinish
