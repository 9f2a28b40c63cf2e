// From the text of an option to its value. Bad text is a UsageError that names the option and says what fits.
#pragma once

#include <cstdint>
#include <string_view>

#include "app/cli/options.hpp"

namespace photofinish {

inline constexpr int max_dimension = 1 << 30;
inline constexpr std::size_t max_list_length = 256;

/// The items between commas, without the spaces around them.
std::vector<std::string> split_list(std::string_view option, std::string_view text);

/// Sizes and doubling ranges of sizes, separated by commas.
std::vector<Size> parse_sizes(std::string_view option, std::string_view text);

/// The items of a list, with each doubling range, such as 1..8, written out.
std::vector<std::string> expand_ranges(std::string_view option, std::string_view text);

std::vector<Block> parse_blocks(std::string_view option, std::string_view text);
Block parse_block(std::string_view option, std::string_view text);
std::uint64_t parse_whole(std::string_view option, std::string_view text, std::uint64_t least,
                          std::uint64_t most);
double parse_real(std::string_view option, std::string_view text, double least, double most);
CacheState parse_cache(std::string_view option, std::string_view text);
std::vector<HostMemory> parse_routes(std::string_view option, std::string_view text);
Numbers parse_numbers(std::string_view option, std::string_view text);
std::filesystem::path parse_folder(std::string_view option, std::string_view text);

/// Of a kernel's input and its output.
std::pair<Pixel, Pixel> parse_pixels(std::string_view option, std::string_view text);

/// NAME=VALUE, or NAME alone for 1.
std::pair<std::string, std::string> parse_define(std::string_view option, std::string_view text);

/// NAME=VALUE,VALUE.
TunedMacro parse_tuning(std::string_view option, std::string_view text);

/// NAME=VALUE,VALUE,NAME=VALUE.
void add_params(std::string_view option, std::string_view text, GivenParams& params);

}  // namespace photofinish
