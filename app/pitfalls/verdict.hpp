// From an experiment to a verdict.
#pragma once

#include "app/pitfalls/catalogue.hpp"

namespace photofinish::pitfalls {

/// Holds what was found against the pitfall's rule.
PitfallResult judge(const Pitfall& pitfall, const Findings& findings);

/// Runs it, and leaves both processors idle. It is `skipped` if this machine lacks what it needs, and
/// `failed` if it ends in any other error.
PitfallResult try_out(const Pitfall& pitfall, OpenMachine& machine);

}  // namespace photofinish::pitfalls
