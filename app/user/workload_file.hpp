// A file of the user's that defines `void workload(photofinish::Case&)`.
#pragma once

#include "app/engine/observer.hpp"
#include "app/user/compiler.hpp"
#include "photofinish/photofinish.hpp"

namespace photofinish::user {

/// For loading a file, and for each call of its function.
inline constexpr double declaring_limit_s = 30;

/// By its extension: .cu, or .cpp, .cc or .cxx for one that needs no CUDA; or .py.
bool is_workload_file(const std::filesystem::path& name);

/// Builds it, and loads it into this process. The workload is named after the file.
Workload load_workload(const std::filesystem::path& path, Compiler& compiler, Observer& observer,
                       bool old = false);

}  // namespace photofinish::user
