// The options for building the user's own files.
#pragma once

#include "app/cli/options.hpp"
#include "app/user/compiler.hpp"

namespace photofinish {

/// The positional arguments that are workload files.
std::vector<std::string> workload_files(const Options& options);

user::BuildOptions read_build_options(const Options& options);

/// NAME=VALUE, or NAME alone for 1.
std::pair<std::string, std::string> parse_define(const char* option, const std::string& text);

/// Throws a UsageError if any of them is given.
void refuse_without_kernel(const Options& options, std::initializer_list<const char*> names);

}  // namespace photofinish
