// A pitfall's words and lines, from the file that was compiled, so that they cannot drift from what runs.
#pragma once

#include "app/record/record.hpp"

namespace photofinish::pitfalls {

/// Fills in the name, the symptom, the explanation, and the wrong and the right lines.
PitfallResult read_source(const std::string& name);

}  // namespace photofinish::pitfalls
