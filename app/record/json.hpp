// The result file.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "app/record/record.hpp"

namespace photofinish {

inline constexpr std::size_t largest_result_bytes = 256'000'000;

/// If the text would pass the limit, each turn keeps only its median, from which all figures follow.
std::string to_json(Record record, std::size_t limit_bytes = largest_result_bytes);

/// Throws a UsageError that says what is amiss. What it returns is safe to give to any view.
Record from_json(std::string_view text);

/// The same for a file, which the error names.
Record read_record(const std::filesystem::path& path);

}  // namespace photofinish
