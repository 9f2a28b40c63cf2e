// A --call is compiled after the user's file, into a function that a shared library exports.
#pragma once

#include "app/user/kernels/kernel_source.hpp"
#include "app/user/kernels/scope.hpp"

namespace photofinish::user {

/// Takes each argument's bits, then the grid and block. Returns a cudaError_t.
using CallFunction = int (*)(const std::uint64_t* arguments, const int* shape, Stream stream);
inline constexpr const char* call_symbol = "photofinish_call";

/// The names whose values that function takes.
std::vector<std::string> call_arguments(const KernelSource& source, const CallScope& scope);

/// The layout that the options and --call imply.
BufferLayout layout_of_call(const KernelSource& source, const CallScope& scope);

/// The function's source. In it, "kernel" expands to `kernel`, if given.
std::string call_function(const KernelSource& source, const CallScope& scope, const std::string& kernel);

}  // namespace photofinish::user
