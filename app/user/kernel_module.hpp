// A kernel file's device code, and what the compiler tells of the kernels in it.
#pragma once

#include "app/user/compiler.hpp"
#include "app/user/signature.hpp"

namespace photofinish::user {

/// For one shape of block. The three lists run in parallel.
struct Module {
  std::filesystem::path cubin;
  std::vector<std::string> symbols;
  std::vector<Declaration> declarations;
  std::vector<KernelInfo> resources;
};

/// The file with the macros that give its block, and `ending` after it.
Unit kernel_unit(const KernelSource& source, Block block, std::string ending);

Module build_module(Compiler& compiler, const KernelSource& source, Block block);

}  // namespace photofinish::user
