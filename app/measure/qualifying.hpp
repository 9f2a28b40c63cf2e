// Before the rounds: who is right, who is quick enough, and how long each may run.
#pragma once

#include "app/measure/entrant.hpp"
#include "app/measure/race.hpp"

namespace photofinish {

/// Where one call could take long, estimates it from ever larger small cases.
void try_small_cases(Entrant& entrant, const Job& job, const Conditions& conditions);

/// Skips those whose estimates leave no doubt that they would not be given time.
void leave_out_the_hopeless(std::span<Entrant> entrants, const Stopping& stopping);

/// One checked call on poisoned buffers; then the timer is set up.
void qualify(Entrant& entrant, const Conditions& conditions, const Spectator& spectator);

/// Finds the time of a call and the size of a batch. `demand.call_ns` holds a first guess.
void calibrate(Series& series, Arena& arena, const Stopping& stopping);

/// Skips those that do not fit the budget, and gives the others their quotas.
void allot_time(std::span<Entrant> entrants, const Stopping& stopping);

}  // namespace photofinish
