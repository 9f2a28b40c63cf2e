#pragma once

#include <optional>
#include <string>

namespace photofinish {

/// Hashes a file, all files under a folder with their names, or a list of paths, one a line. Each is read
/// once a run, unless it changes. None for a missing path, or one such as a pipe.
std::optional<std::string> file_hash(const std::string& paths);

}  // namespace photofinish
