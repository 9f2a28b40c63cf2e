// The intervals that one process timed, and what is wrong with them.
#pragma once

#include "app/check/pairing.hpp"
#include "app/record/check.hpp"

namespace photofinish::check {

/// Adds to the check's intervals and findings.
void add_intervals(ProgramCheck& check, const Trace& trace, const std::vector<Repeat>& repeats);

/// Such as "main.cu:41-43 read 11 µs."
std::string what_it_read(const Trace& trace, const Repeat& repeat);

/// Such as "main.cu:41-43".
std::string place_of(const Trace& trace, const Repeat& repeat);

}  // namespace photofinish::check
