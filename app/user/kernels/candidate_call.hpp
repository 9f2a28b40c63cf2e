// One way to call a kernel. A file's text often allows several, and a trial on the card chooses among them.
#pragma once

#include "app/user/kernels/kernel_module.hpp"
#include "app/user/kernels/own_launch.hpp"
#include "app/user/kernels/scope.hpp"

namespace photofinish::user {

/// What a kernel is given. Each is a name in scope, a product of such, or a floating-point number.
struct Arguments {
  std::vector<std::string> texts;
  BufferLayout buffer_layout;
  int doubt = 0;               ///< How unusual it is. The least doubtful is tried first.
  bool clears_output = false;  ///< The kernel adds to it. Clearing it is in the time,
  bool partial_sums = false;   ///< and so is adding up what a reduction leaves for each block.
  std::string weights;         ///< The name in scope whose values fill the kernel's __constant__ array,
  int weights_pitch = 0;       ///< and how long that array's rows are, if longer than the window.
};

/// The grid and the block.
struct LaunchGeometry {
  Block block;
  Block tile;                ///< The part of `across` and `down` that one block covers.
  std::string across = "1";  ///< Products of names in scope.
  std::string down = "1";
  int shared_bytes = 0;
  int doubt = 0;
  std::string layers = "1";  ///< The grid's z,
  int block_layers = 1;      ///< and the block's.
};

struct CandidateCall {
  Arguments arguments;
  LaunchGeometry geometry;
};

/// What gets called: a kernel, or the library that holds a --call.
struct Callee {
  KernelSource source;
  std::filesystem::path code;
  Kernel kernel;                 ///< For a --call, only the one that is reported.
  Block block;                   ///< As compiled.
  bool block_is_set = true;      ///< By --block, or by use of PHOTOFINISH_BLOCK_*.
  std::vector<int> numbers;      ///< Its template arguments, its macros and its constants.
  std::optional<OwnLaunch> own;  ///< Without it, any likely block and grid is tried.
  std::string why_not_own;       ///< Empty if the file has no launch, or the options give one.

  /// Whether the call passes that name.
  [[nodiscard]] bool is_given(const std::string& name, const CandidateCall& candidate) const;
  /// How many of the case's integers it passes.
  [[nodiscard]] int sizes_given(const CandidateCall& candidate, const CallScope& scope) const;
};

/// A file's library with a call compiled in.
struct CompiledCall {
  std::filesystem::path code;
  std::string constant;  ///< The symbol of the kernel's __constant__ array there.
};

// These three need a `scope` with distinct dimensions, so that a value identifies its name.

/// The likeliest first. Empty if the parameters cannot fit this case.
std::vector<Arguments> plausible_arguments(const Declaration& kernel, const KernelSource& source,
                                           const CallScope& scope);
std::vector<LaunchGeometry> plausible_geometries(const Callee& callee, const CallScope& scope);
std::vector<CandidateCall> candidate_calls(const Callee& callee, const CallScope& scope);

/// The grid and block just as the file has them, at its own size.
std::optional<LaunchGeometry> literal_geometry(const Callee& callee);

/// The source, with options for that call.
KernelSource proposal_for(const Callee& callee, const CandidateCall& candidate, const CallScope& scope);

/// Those options, quoted for a shell.
std::string as_options(const KernelSource& proposal);

}  // namespace photofinish::user
