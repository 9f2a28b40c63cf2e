// A user's built code with all its arguments: enough for this process, or another, to call it.
#pragma once

#include <array>

#include "app/workloads/kernel_form.hpp"

namespace photofinish::user {

struct Code {
  std::string file;    ///< A cubin, or the library of a reference.
  std::string symbol;  ///< Empty for a reference.
  Signature signature;
  std::map<std::string, int> numbers;
  std::vector<float> taps;
  std::array<int, 2> grid{};
  std::array<int, 2> block{};
  int shared_bytes = 0;
};

/// Loads the kernel, and runs nothing. Throws Unavailable if the card cannot launch it so.
Runner load_kernel(const Code& code, Stream stream);

Runner load_reference(const Code& code);

}  // namespace photofinish::user
