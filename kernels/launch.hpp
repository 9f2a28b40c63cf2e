// What a caller needs to launch a kernel. No header of kernels/ that ends in .hpp needs the CUDA toolkit.
//
// Every function in kernels/ only enqueues work on its stream. The caller checks cudaGetLastError().
#pragma once

struct CUstream_st;

namespace photofinish {

using Stream = CUstream_st*;  ///< The same type as cudaStream_t.

/// The threads of a block; x runs along a row.
struct Block {
  int x;
  int y;
};

/// The code that the driver chose from those in the executable.
struct CodePath {
  int architecture;  ///< As __CUDA_ARCH__: 900 for compute capability 9.0.
  bool hopper_instructions;
};

}  // namespace photofinish
