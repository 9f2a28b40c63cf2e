// Figures for a spreadsheet or a script, unrounded.
#pragma once

#include <string>

#include "app/record/record.hpp"
#include "app/report/findings/comparison.hpp"

namespace photofinish {

/// One row for each variant of each case; or for each ranked kernel, pitfall's measurement, checked interval
/// or explained line.
std::string to_csv(const Record& record);

/// One row for each variant of each shared case in each file.
std::string to_csv(const Comparison& comparison);

}  // namespace photofinish
