// Reads a launch configuration from the source, for when main() is missing or needs an image.
#pragma once

#include <optional>
#include <string>

#include "app/user/builder.hpp"
#include "app/user/kernels/own_launch.hpp"
#include "app/user/kernels/source_text.hpp"

namespace photofinish::user {

/// The last `kernel<<<grid, block>>>` whose block is made of constants. `defines` override the file's own.
std::optional<OwnLaunch> read_launch_line(const Tokens& text, const std::string& kernel,
                                          const Defines& defines);

/// Whether the text launches it at all.
bool has_launch_line(const Tokens& text, const std::string& kernel);

}  // namespace photofinish::user
