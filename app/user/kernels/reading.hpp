// One way to call a kernel. A file's text leaves several open, and each is a *reading* of it.
#pragma once

#include "app/user/kernels/kernel_module.hpp"
#include "app/user/kernels/scope.hpp"

namespace photofinish::user {

/// What a kernel is given. Each is a name in scope, a product of such, or a floating-point number.
struct Arguments {
  std::vector<std::string> texts;
  Holding holding;
  int doubt = 0;  ///< How unusual it is. The least doubtful is tried first.
};

/// The grid and the block.
struct Cover {
  Block block;
  Block tile;                ///< How much of `across` and `down` one block takes on.
  std::string across = "1";  ///< Products of names in scope.
  std::string down = "1";
  int shared_bytes = 0;
  int doubt = 0;
};

struct Reading {
  Arguments arguments;
  Cover cover;
};

/// What gets called: a kernel, or the library that holds a --call.
struct Callee {
  KernelSource source;
  std::filesystem::path code;
  Kernel kernel;             ///< For a --call, the one that stands for it, and no more than that.
  Block block;               ///< That it was compiled for.
  bool block_is_set = true;  ///< By --block, or since the file uses its macros.
  std::vector<int> numbers;  ///< Its template arguments, its macros and its constants.

  /// Whether a call is told that name's value.
  [[nodiscard]] bool is_given(const std::string& name, const Reading& reading) const;
  /// How many of the case's whole numbers it is told.
  [[nodiscard]] int sizes_given(const Reading& reading, const Scope& scope) const;
};

// In these three, the sides of `scope`'s case must all differ, so that each can be named by its value.

/// The likeliest first. None if its parameters cannot be for this case.
std::vector<Arguments> plausible_arguments(const Declaration& kernel, const KernelSource& source,
                                           const Scope& scope);
std::vector<Cover> plausible_covers(const Callee& callee, const Scope& scope);
std::vector<Reading> plausible_readings(const Callee& callee, const Scope& scope);

/// The options that call it so, quoted for a shell.
std::string as_options(const Callee& callee, const Reading& reading, const Scope& scope);

}  // namespace photofinish::user
