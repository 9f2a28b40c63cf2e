// Which two readings does a program subtract? Its source says: the stop's statement, or one soon after, names
// the variable that the start was kept in.
#pragma once

#include "app/check/source/uses.hpp"

namespace photofinish::check {

/// Variables are numbered.
struct SiteVariables {
  std::vector<std::size_t> kept_in;  ///< Only those that are subtracted somewhere.
  std::vector<std::size_t> less;     ///< Those that are subtracted from the reading.
  Use use = Use::some;               ///< Of the differences, or else of the reading.
};

/// For each site of the trace.
std::vector<SiteVariables> variables_of(const Trace& trace);

}  // namespace photofinish::check
