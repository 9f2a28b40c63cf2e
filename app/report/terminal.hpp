// The terminal report, in pieces, so that each case can be shown as it finishes.
#pragma once

#include "app/record/record.hpp"
#include "app/report/table.hpp"

namespace photofinish {

std::string render_opening(const Record& record, Style style);
std::string render_case(const CaseResult& result, const Machine& machine, Style style);
std::string render_closing(const Record& record, Style style);

}  // namespace photofinish
