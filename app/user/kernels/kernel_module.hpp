// The kernels of a user's file, and what the compiler reports.
#pragma once

#include "app/user/kernels/kernel_source.hpp"
#include "app/user/kernels/signature.hpp"
#include "app/user/kernels/source_text.hpp"

namespace photofinish::user {

/// What a kernel's PTX shows of the launch that it expects.
struct PtxTraits {
  bool thread_x = true;  ///< Whether it reads threadIdx.x, and so on.
  bool thread_y = true;
  bool block_x = true;
  bool block_y = true;
  bool grid_size = false;  ///< It reads gridDim, and so likely has a grid-stride loop.
  bool dynamic_shared = false;
  int most_threads = 0;  ///< From __launch_bounds__, if it has that.
  bool thread_z = false;
  bool block_z = false;
};

PtxTraits traits_of(std::string_view ptx, const std::string& symbol);

/// A __constant__ array that has no values until host code fills it.
struct ConstantArray {
  std::string symbol;
  std::size_t bytes = 0;
};

struct Kernel {
  std::string symbol;
  Declaration declaration;
  KernelInfo resources;
  PtxTraits traits;
  std::optional<ConstantArray> unfilled;  ///< The largest it reads.
};

/// The file with the macros that give its block, and `ending` after it.
Unit kernel_unit(const KernelSource& source, Block block, std::string ending);

/// A build's kernels. Parameters have no names yet, and an extern "C" kernel's are missing.
std::vector<Kernel> kernels_in(const BuiltLibrary& product);

struct Module {
  std::filesystem::path code;
  std::vector<Kernel> kernels;
  std::string entry;  ///< The symbol of an --entry that names a template's instance.
};

/// `text`: its tokens.
Module build_module(Compiler& compiler, const KernelSource& source, Block block, const Tokens& text);

}  // namespace photofinish::user
