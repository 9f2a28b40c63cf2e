// The options that say which of the user's kernels race, and how each is called.
#pragma once

#include "app/cli/options.hpp"
#include "app/user/kernels/kernel_files.hpp"

namespace photofinish {

/// Those of --kernel, with each folder's .cu files in its place, and for each the name of its rows.
std::vector<std::pair<std::filesystem::path, std::string>> kernel_paths(const Options& options);

/// Empty without --kernel. Refuses kernels that `cases` cannot take, and cases that need one.
user::KernelRequest read_kernel_request(const Options& options, const std::vector<DeclaredCase>& cases);

}  // namespace photofinish
