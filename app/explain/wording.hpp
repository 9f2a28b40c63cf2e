// A cause in words: the numbers that show it, and a fix in the terms of its line.
#pragma once

#include "app/explain/costs.hpp"

namespace photofinish::explain {

Cause describe(const Cost& cost, const Profile& profile);

/// Without its indent and its comment. Empty if the file could not be read.
std::string code_at(const SourcePlace& place, const Profile& profile);

}  // namespace photofinish::explain
