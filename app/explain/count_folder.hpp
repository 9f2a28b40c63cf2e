// The folder through which the counter is told what to count, and hands over its counts.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "app/explain/profile.hpp"

namespace photofinish::explain {

/// Puts the counter into the folder, and returns the variables that load it into a program. Throws a
/// UsageError if the Sanitizer API is missing.
std::map<std::string, std::string> install_counter(const std::filesystem::path& folder);

/// Whether the Sanitizer API took the counter on, in some process.
bool counter_has_started(const std::filesystem::path& folder);

/// Asks for each kernel that is to be counted, and whose count has not begun. Returns how many those are.
std::size_t write_plan(const std::filesystem::path& folder, std::span<const ChosenKernel> kernels,
                       double time_limit_ns, bool ends_process_if_cut);

/// Of the kernel with that place in the list. None if its count never began. The card is still to be filled
/// in.
std::optional<Profile> read_profile(const std::filesystem::path& folder,
                                    std::span<const ChosenKernel> kernels, std::size_t number);

}  // namespace photofinish::explain
