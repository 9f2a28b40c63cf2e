// The right answer of a case.
#pragma once

#include "app/engine/race.hpp"

namespace photofinish {

/// Runs the case's reference on `cpu`, if it has one. Throws a UsageError unless a user's reference writes
/// every output, repeatably, and an unwritten output fails the checks.
void compute_answer(LoadedCase& loaded, Side& cpu, const Stopping& stopping, Observer& observer);

/// For new inputs, once compute_answer() has passed.
void compute_answer_again(LoadedCase& loaded, Side& cpu, const Stopping& stopping, Observer& observer);

}  // namespace photofinish
