// What a pitfall's file is written with. Each lies in experiments/, under its own name, and is built into the
// program as text: its "Symptom:" and "Why:" paragraphs and its marked lines are what the report shows.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "app/machine/machine.hpp"
#include "app/record/statistics.hpp"
#include "app/support/clock.hpp"

namespace photofinish::pitfalls {

inline constexpr std::uint64_t seed = 1;

/// A further part of a symptom: `high` must be at least `factor` times `low`, with intervals apart.
struct Gap {
  Measurement high;
  Measurement low;
  double factor;
};

/// A part of a symptom that is simply seen or not.
struct Sign {
  std::string what;
  bool seen;
};

struct Findings {
  Measurement wrong;
  Measurement right;
  std::vector<Measurement> details;
  std::vector<Gap> gaps;
  std::vector<Sign> signs;
  std::optional<std::string> note;
};

inline Measurement measured(std::string label, const Estimate& estimate, std::string unit = "ns") {
  return {std::move(label), estimate.median, std::move(unit), estimate.ci95};
}

/// The median of some readings, after one that is thrown away.
Estimate sample(const std::function<double()>& read, int readings = 15);

/// Runs one of child_parts() in a fresh process, and returns its numbers.
std::vector<double> in_fresh_process(const std::string& part, int device,
                                     const std::map<std::string, std::string>& settings = {});

/// The compiler must assume that `value`, and any memory that it points to, is read and changed here.
template <class T>
void keep(T& value) {
  asm volatile("" : "+m"(value) : : "memory");
}

}  // namespace photofinish::pitfalls
