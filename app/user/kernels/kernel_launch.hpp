// A call of a user's kernel, with all its values.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "app/engine/1_case/loaded_case.hpp"
#include "app/user/kernels/candidate_call.hpp"

namespace photofinish::user {

/// One of: a buffer; floats that are put on the card once; or the bits of a number.
struct LaunchArgument {
  int buffer = -1;
  std::vector<float> floats;
  std::uint64_t bits = 0;  ///< A narrower type takes the first bytes.

  /// `floats_at` is the floats' address.
  [[nodiscard]] std::uint64_t bits_in(const Call& call, const float* floats_at) const {
    if (buffer >= 0) return reinterpret_cast<std::uint64_t>(call.buffers[buffer]);
    return floats.empty() ? bits : reinterpret_cast<std::uint64_t>(floats_at);
  }
};

struct KernelLaunch {
  std::string code;    ///< The file, as a library.
  std::string symbol;  ///< The kernel on trial. Empty if the library has the call compiled in.
  std::vector<LaunchArgument> arguments;
  std::array<int, 7> shape{};   ///< The grid, the block, and the bytes of dynamic shared memory.
  bool may_not_launch = false;  ///< The shape is swept or guessed: a launch error only skips it.

  std::string constant;  ///< The symbol of an array that is filled once, with the weights.
  std::vector<float> weights;

  int output = 0;  ///< Its buffer index.
  ElementType output_element = ElementType::f32;
  std::size_t cleared_bytes = 0;  ///< Of the output, before each call.
  std::size_t partial_sums = 0;   ///< If not 0, room for this many, which are summed after the kernel.
};

LaunchArgument launch_argument(const KernelArgument& argument);

/// For a --call, or for trying a kernel.
KernelLaunch launch_of(const Callee& callee, const CandidateCall& candidate, const CallScope& scope);

/// What races: the candidate as a --call, compiled.
KernelLaunch compiled_launch(const Callee& callee, const CandidateCall& candidate,
                             const CompiledCall& statement, const CallScope& scope);

/// Loads the code, and launches nothing.
detail::Function load_kernel(const KernelLaunch& launch, Stream stream);

/// One call, with each buffer in an allocation of its own and of its exact size, as a sanitizer needs them.
void launch_on_copies(const KernelLaunch& launch, const BufferValues& buffers);

/// That set-up, with the tolerance that a user's kernel gets. The `border` rows and columns along each edge
/// are not checked.
detail::SetUp with_tolerance(const DeclaredCase& declared, std::optional<double> tolerance, int border,
                             const detail::SetUp& set_up);

/// The same for a variant that makes that call.
inline detail::SetUp set_up_of(const KernelLaunch& launch, const DeclaredCase& declared,
                               std::optional<double> tolerance, int border) {
  return with_tolerance(declared, tolerance, border,
                        [launch](Setup& setup) { return load_kernel(launch, setup.stream); });
}

}  // namespace photofinish::user
