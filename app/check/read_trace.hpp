#pragma once

#include <filesystem>

#include "app/check/symbols.hpp"

namespace photofinish::check {

/// Reads a file of the recorder's. `origin_ns` is the host's clock when the command was started.
Trace read_trace(const std::filesystem::path& file, std::int64_t origin_ns, Symbols& symbols);

}  // namespace photofinish::check
