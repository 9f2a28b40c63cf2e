// Output files are written whole or not at all. Failures are UsageErrors that name the path.
#pragma once

#include <filesystem>
#include <string_view>

namespace photofinish {

/// Finds out now, before any long work, whether write_file() will be allowed to.
void require_writable(const std::filesystem::path& path);

/// Creates the folder, and finds out whether files can be written in it.
void require_folder(const std::filesystem::path& path);

/// "-" is standard output.
void write_file(const std::filesystem::path& path, std::string_view content);

}  // namespace photofinish
