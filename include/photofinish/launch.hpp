// What it takes to launch a kernel, in types that need no CUDA header.
#pragma once

struct CUstream_st;

namespace photofinish {

using Stream = CUstream_st*;  ///< The same type as cudaStream_t.

/// The threads of a block; x runs along a row.
struct Block {
  int x;
  int y;
};

/// Which of photofinish's own GPU code the driver chose for the card.
struct CodePath {
  int architecture;  ///< As __CUDA_ARCH__: 900 for compute capability 9.0.
  bool hopper_instructions;
};

/// Where a variant runs. All is zero on the CPU.
struct Target {
  Stream stream = nullptr;
  Block block{};               ///< For a variant that declares one: its default, or the one from --block.
  int compute_capability = 0;  ///< The card's: 90 for 9.0.
  CodePath code_path{};
};

}  // namespace photofinish
