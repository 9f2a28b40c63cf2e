// Files of the source tree that are built into the program, so that it needs none beside it.
#pragma once

#include <map>
#include <string_view>

namespace photofinish {

/// Each file's text, by its path from the root of the tree.
using EmbeddedFiles = std::map<std::string_view, std::string_view, std::less<>>;

const EmbeddedFiles& embedded_files();

}  // namespace photofinish
