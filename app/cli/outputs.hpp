// Where a command's report and exports go.
#pragma once

#include <cstdio>

#include "app/cli/options.hpp"
#include "app/machine/machine.hpp"
#include "app/record/record.hpp"
#include "app/report/progress.hpp"
#include "app/report/table.hpp"

namespace photofinish {

class Outputs {
 public:
  /// Throws a UsageError now if an export could not be written later.
  explicit Outputs(const Options& options);

  [[nodiscard]] Style style() const { return style_; }

  /// To standard output, or to standard error if an export has taken that.
  void print(std::string_view text) const;

  /// Prints the opening, lets `work` add its `steps` results to the record, then closes and saves it.
  /// Whatever ends the work early, what it has finished is kept.
  Record fill(Record record, const OpenMachine& machine, std::size_t steps,
              const std::function<void(Record&, Progress&)>& work) const;

 private:
  void save(const Record& record) const;

  std::optional<std::string> json_;
  std::FILE* report_;
  Style style_;
};

}  // namespace photofinish
