// From an experiment to a verdict.
#pragma once

#include "app/pitfalls/catalogue.hpp"

namespace photofinish::pitfalls {

/// Holds what was found against the pitfall's rule.
PitfallResult judge(const Pitfall& pitfall, const Findings& findings);

/// Runs it if this machine can, and leaves both processors idle.
PitfallResult try_out(const Pitfall& pitfall, OpenMachine& machine);

}  // namespace photofinish::pitfalls
