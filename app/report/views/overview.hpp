// A table of several cases, a line for each: a run's summary, or a sweep's sizes.
#pragma once

#include "app/report/views/cells.hpp"

namespace photofinish {

class Overview {
 public:
  /// A summary has the time of each case. A sweep has a table of times besides, and shows the payback
  /// instead.
  enum class Of : std::uint8_t { cases, sizes };

  explicit Overview(Of kind) : kind_(kind) {}

  /// `link` is the heading to which the line leads.
  void add(const std::string& name, const std::string& link, const CaseResult& result, const Machine& machine,
           CellMarks& marks);

  [[nodiscard]] Grid grid() const;

  /// What the columns with transfers mean. Empty if there are none.
  [[nodiscard]] Document legend() const;

 private:
  Of kind_;
  std::vector<GridRow> rows_;
  bool has_transfers_ = false;
};

}  // namespace photofinish
