// The race itself. Variants take turns, in a new order every round, so that drift hits all of them alike.
#pragma once

#include "app/measure/entrant.hpp"
#include "app/measure/race.hpp"

namespace photofinish {

/// The last round runs on poisoned buffers, and what it writes is checked.
/// Returns whether another process was seen on the GPU.
bool run_rounds(std::span<Entrant> entrants, const Job& job, const Conditions& conditions,
                const Spectator& spectator);

}  // namespace photofinish
