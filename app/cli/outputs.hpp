// Where a command's report and exports go.
#pragma once

#include <cstdio>

#include "app/cli/options.hpp"
#include "app/record/record.hpp"
#include "app/report/table.hpp"

namespace photofinish {

class Outputs {
 public:
  /// Throws a UsageError now if an export could not be written later.
  explicit Outputs(const Options& options);

  [[nodiscard]] Style style() const { return style_; }

  /// To standard output, or to standard error if an export has taken that.
  void print(std::string_view text) const;

  void save(const Record& record) const;

 private:
  std::optional<std::string> json_;
  std::FILE* report_;
  Style style_;
};

/// The time now, as 2030-01-31T23:59:59Z.
std::string utc_now();

}  // namespace photofinish
