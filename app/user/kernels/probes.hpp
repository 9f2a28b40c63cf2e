// The small cases on which a kernel is tried.
#pragma once

#include "app/user/kernels/trial_runner.hpp"

namespace photofinish::user {

/// Distinct dimensions, each divisible by power-of-two tiles and by `tile`.
Size round_size(std::size_t sides, Block tile = {1, 1});

/// Primes. The longer dimensions of round_size() are the shorter here.
Size odd_size(std::size_t sides);

/// The limit shown if a probe is the first that a kernel passes.
enum class Limit : std::uint8_t { none, square, one_size, parameter };

/// In the order in which to try them. `wanted` are the sizes that the user asked for.
std::vector<std::pair<Probe, Limit>> probes_for(const Callee& callee, int sizes_given,
                                                const DeclaredCase& model, const std::vector<Size>& wanted);

}  // namespace photofinish::user
