// A kernel of the user's with all its arguments.
#pragma once

#include "app/user/signature.hpp"

namespace photofinish::user {

struct KernelLaunch {
  std::filesystem::path cubin;
  std::string symbol;
  Signature arguments;
  std::array<int, 2> grid{};
  Block block{};
  int shared_bytes = 0;
};

/// Loads the kernel, and runs nothing. Throws Unavailable if the card cannot launch it so.
detail::Function load_kernel(const KernelLaunch& launch, Stream stream);

/// An argument in eight bytes, of which an int takes the first four. `floats` is where its own floats lie.
inline std::uint64_t argument_bits(const KernelArgument& argument, const Call& call, const float* floats) {
  if (const int* number = std::get_if<int>(&argument.value)) return *number;
  const auto* buffer = std::get_if<KernelArgument::BufferIndex>(&argument.value);
  return buffer != nullptr ? reinterpret_cast<std::uint64_t>(call.buffers[buffer->index])
                           : reinterpret_cast<std::uint64_t>(floats);
}

}  // namespace photofinish::user
