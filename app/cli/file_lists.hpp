// A shell turns `--kernel *.cu` or `--image *.png` into one value and many positional arguments.
#pragma once

#include "app/cli/options.hpp"

namespace photofinish {

/// Gives those back to their options: a value each for --kernel, and a line each of one value for --image.
Options with_file_lists(Options options);

/// The files that the workloads' parameters name, and that no export may replace.
std::vector<std::string> input_files(const Options& options);

}  // namespace photofinish
