// The options for building and launching the user's own files.
#pragma once

#include "app/cli/options.hpp"
#include "app/engine/declared_case.hpp"
#include "app/user/compiler.hpp"
#include "app/user/kernel_source.hpp"

namespace photofinish {

/// The positional arguments that are workload files.
std::vector<std::string> workload_files(const Options& options);

user::BuildOptions read_build_options(const Options& options);

/// Empty without --kernel. Refuses kernels that `cases` cannot take, and cases that need one.
std::vector<user::KernelSource> read_kernel_sources(const Options& options,
                                                    const std::vector<DeclaredCase>& cases);

}  // namespace photofinish
