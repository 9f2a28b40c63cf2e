#pragma once

#include "app/check/trace.hpp"

namespace photofinish::check {

/// What to change, in the words of the program's language and library. `timer` and the frames are those of
/// the interval, for a pitfall that has one.
std::string fix_for(std::string_view pitfall, const Trace& trace, const std::string& timer = "",
                    const Frame& start = {}, const Frame& stop = {});

}  // namespace photofinish::check
