#include "app/pitfalls/verdict.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "app/machine/card.hpp"
#include "app/pitfalls/source.hpp"
#include "app/support/environment.hpp"
#include "app/support/interrupt.hpp"
#include "app/support/units.hpp"
#include "photofinish/errors.hpp"

namespace photofinish::pitfalls {
namespace {

/// A clock can read nothing at all, and the factor must stay a number.
double factor_of(const Gap& gap) { return gap.high.value / std::max(gap.low.value, 1e-12); }

std::optional<std::string> shortfall(const Gap& gap) {
  const std::string seen =
      fmt::format(R"("{}" is {} "{}")", gap.high.label, format_ratio(factor_of(gap)), gap.low.label);
  if (!(factor_of(gap) >= gap.factor)) return fmt::format("{}, short of {:g}×", seen, gap.factor);
  if (gap.high.estimate().ci95[0] <= gap.low.estimate().ci95[1])
    return seen + ", but their intervals overlap";
  return std::nullopt;
}

std::string rule_of(const Pitfall& pitfall, const Findings& findings) {
  std::string rule = fmt::format("The wrong reading is at least {:g}× too {}", pitfall.least_factor,
                                 pitfall.reads == Reads::low ? "low" : "high");
  for (const Gap& gap : findings.gaps)
    rule += fmt::format("; \"{}\" is at least {:g}× \"{}\"", gap.high.label, gap.factor, gap.low.label);
  for (const Sign& sign : findings.signs) rule += "; " + sign.what;
  return rule + "; the 95% intervals do not overlap.";
}

std::string hiding_settings(const Pitfall& pitfall) {
  std::string text;
  for (const std::string& name : pitfall.hidden_by) {
    const std::string value = environment(name.c_str());
    if (!value.empty()) text += fmt::format("; {}={} is set and can hide it, so unset that", name, value);
  }
  return text;
}

PitfallResult unmeasured(const Pitfall& pitfall, Verdict verdict, const std::string& reason) {
  PitfallResult result = read_source(pitfall.name);
  result.verdict = verdict;
  result.rule = rule_of(pitfall, {});
  result.reason = reason + hiding_settings(pitfall);
  return result;
}

}  // namespace

PitfallResult judge(const Pitfall& pitfall, const Findings& findings) {
  PitfallResult result = read_source(pitfall.name);
  result.rule = rule_of(pitfall, findings);
  result.note = findings.note;
  result.measurements = findings.details;
  result.measurements.insert(result.measurements.begin(), {findings.wrong, findings.right});

  Gap main{findings.wrong, findings.right, pitfall.least_factor};
  if (pitfall.reads == Reads::low) std::swap(main.high, main.low);
  result.factor = factor_of(main);
  std::vector<Gap> gaps = findings.gaps;
  gaps.insert(gaps.begin(), main);
  std::vector<std::string> misses;
  for (const Gap& gap : gaps) {
    if (const auto miss = shortfall(gap)) misses.push_back(*miss);
  }
  for (const Sign& sign : findings.signs) {
    if (!sign.seen) misses.push_back("it is not so that " + sign.what);
  }
  result.verdict = misses.empty() ? Verdict::reproduced : Verdict::not_reproduced;
  result.reason = misses.empty()
                      ? fmt::format("the wrong reading is {} too {}", format_ratio(factor_of(main)),
                                    pitfall.reads == Reads::low ? "low" : "high")
                      : fmt::format("{}{}", fmt::join(misses, "; "), hiding_settings(pitfall));
  return result;
}

PitfallResult try_out(const Pitfall& pitfall, OpenMachine& machine) {
  throw_if_interrupted();
  if (pitfall.needs_gpu && machine.sides().gpu == nullptr)
    return unmeasured(pitfall, Verdict::skipped, "needs a GPU");
  PitfallResult result;
  try {
    result = judge(pitfall, pitfall.run(machine));
  } catch (const Unavailable& error) {
    result = unmeasured(pitfall, Verdict::skipped, error.what());
  } catch (const std::exception& error) {
    result = unmeasured(pitfall, Verdict::failed, error.what());
  }
  if (pitfall.needs_gpu) gpu::settle();
  quiet_idle_threads();
  return result;
}

}  // namespace photofinish::pitfalls
