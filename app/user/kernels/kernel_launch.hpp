// A call of a user's kernel, with all its values.
#pragma once

#include "app/user/kernels/reading.hpp"

namespace photofinish::user {

/// One of: a buffer; floats that are put on the card once; or the bits of a number.
struct LaunchArgument {
  int buffer = -1;
  std::vector<float> floats;
  std::uint64_t bits = 0;  ///< A narrower type takes the first bytes.

  /// `floats_at` is where its floats lie.
  [[nodiscard]] std::uint64_t bits_in(const Call& call, const float* floats_at) const {
    if (buffer >= 0) return reinterpret_cast<std::uint64_t>(call.buffers[buffer]);
    return floats.empty() ? bits : reinterpret_cast<std::uint64_t>(floats_at);
  }
};

struct KernelLaunch {
  std::string code;
  std::string symbol;  ///< Empty for the library of a --call.
  std::vector<LaunchArgument> arguments;
  std::array<int, 4> shape{};  ///< The grid's x and y, and the block's.
  int shared_bytes = 0;
  bool may_not_launch = false;  ///< It is one of many shapes, and so only skipped if the card refuses it.
};

LaunchArgument launch_argument(const KernelArgument& argument);

KernelLaunch launch_of(const Callee& callee, const Reading& reading, const Scope& scope);

/// Loads the code, and runs nothing. Throws Unavailable if the card cannot launch it so.
detail::Function load_kernel(const KernelLaunch& launch, Stream stream);

/// One call, with each buffer in an allocation of its own and of its exact size, as a sanitizer needs them.
void launch_on_copies(const KernelLaunch& launch, const BufferValues& buffers);

/// The set-up of a variant that makes that call. The `border` rows and columns along each edge are not
/// checked.
detail::SetUp set_up_of(const KernelLaunch& launch, const DeclaredCase& declared,
                        std::optional<double> tolerance, int border);

}  // namespace photofinish::user
