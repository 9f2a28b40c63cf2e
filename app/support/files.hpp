// Files are read and written whole or not at all. Failures are UsageErrors that name the path.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace photofinish {

/// The absolute path that a write to `path` lands on, through every link, whether its target exists or not.
/// The file there is replaced, and the links stay.
std::filesystem::path target_of(const std::filesystem::path& path);

/// Refuses a file that is longer than `limit_bytes`.
std::string read_file(const std::filesystem::path& path, std::size_t limit_bytes);

/// Finds out now, before any long work, whether write_file() will be allowed to.
void require_writable(const std::filesystem::path& path);

/// Creates the folder, and finds out whether files can be written in it.
void require_folder(const std::filesystem::path& path);

/// "-" is standard output.
void write_file(const std::filesystem::path& path, std::string_view content);

}  // namespace photofinish
