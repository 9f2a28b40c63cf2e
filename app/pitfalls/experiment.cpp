#include "app/pitfalls/experiment.hpp"

#include <fmt/format.h>

#include "app/support/interrupt.hpp"
#include "app/support/process.hpp"
#include "app/support/text.hpp"
#include "photofinish/errors.hpp"

namespace photofinish::pitfalls {

Estimate sample(const std::function<double()>& read, int readings) {
  read();
  std::vector<double> values;
  for (int i = 0; i < readings; ++i) {
    throw_if_interrupted();
    values.push_back(read());
  }
  return estimate_median(values);
}

std::vector<double> in_fresh_process(const std::string& part, int device,
                                     const std::map<std::string, std::string>& settings) {
  constexpr double time_limit_s = 60;
  const ProcessResult child = run_process(
      {this_program, "pitfall-child", part, "--device", std::to_string(device)}, time_limit_s, settings);
  if (child.timed_out) throw Unavailable(fmt::format("a fresh process took over {} s", time_limit_s));
  if (child.status != 0)
    throw std::runtime_error(fmt::format("a fresh process ended with status {}: {}", child.status,
                                         split(child.err, "\n").front()));
  std::vector<double> numbers;
  for (const std::string& line : lines_of(child.out)) {
    // A profiler that follows children adds lines of its own.
    if (const auto number = parse_number<double>(line)) numbers.push_back(*number);
  }
  return numbers;
}

}  // namespace photofinish::pitfalls
