#include "app/cli/values.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "app/record/names.hpp"
#include "app/support/text.hpp"
#include "photofinish/errors.hpp"

namespace photofinish {
namespace {

[[noreturn]] void refuse(std::string_view option, std::string_view text, std::string_view why) {
  throw UsageError(fmt::format("{} '{}': {}", option, text, why));
}

/// Up to `most` numbers, joined by x, X or ×.
Size parse_dimensions(std::string_view option, std::string_view text, std::size_t most,
                      std::string_view forms) {
  Size size;
  for (const std::string& part :
       split(lower_case(fmt::format("{}", fmt::join(split(text, "×"), "x"))), "x")) {
    const bool digits =
        !part.empty() && std::ranges::all_of(part, [](unsigned char c) { return std::isdigit(c); });
    if (!digits || size.size() == most) refuse(option, text, fmt::format("write it as {}", forms));
    const int value = parse_number<int>(part).value_or(max_dimension + 1);
    if (value == 0) refuse(option, text, "a dimension cannot be zero; use 1 or more");
    if (value > max_dimension) refuse(option, text, "a dimension can be at most 2^30; choose a smaller one");
    size.push_back(value);
  }
  return size;
}

Size parse_size(std::string_view option, std::string_view text) {
  static const std::map<std::string, Size> named{
      {"720p", {1280, 720}}, {"1080p", {1920, 1080}}, {"4k", {3840, 2160}}, {"8k", {7680, 4320}}};
  const auto found = named.find(lower_case(text));
  if (found != named.end()) return found->second;
  return parse_dimensions(option, text, 3,
                          "N, MxNxK, WxH, 720p, 1080p, 4k or 8k, or as a range such as 16..8192");
}

bool fits_within(const Size& size, const Size& bound, std::int64_t factor) {
  return std::ranges::equal(size, bound, [&](int value, int most) { return value * factor <= most; });
}

template <class Item>
std::vector<Item> without_repeats(const std::vector<Item>& items, const auto& same) {
  std::vector<Item> unique;
  for (const Item& item : items) {
    if (std::ranges::none_of(unique, [&](const Item& kept) { return same(kept, item); }))
      unique.push_back(item);
  }
  return unique;
}

/// The enumerator that `name` stands for, where `names` has them in order.
template <class Enum>
std::optional<Enum> enum_named(const auto& names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  return found == names.end() ? std::nullopt : std::optional(static_cast<Enum>(found - names.begin()));
}

}  // namespace

std::vector<std::string> split_list(std::string_view option, std::string_view text) {
  std::vector<std::string> items = split(text, ",");
  if (std::ranges::count(items, "") > 0)
    refuse(option, text, "an item is empty; put one value between commas");
  if (items.size() > max_list_length) {
    throw UsageError(fmt::format("{} has {} items; the limit is {}", option, items.size(), max_list_length));
  }
  return items;
}

std::vector<Size> parse_sizes(std::string_view option, std::string_view text) {
  std::vector<Size> sizes;
  for (const std::string& item : split_list(option, text)) {
    const std::vector<std::string> ends = split(item, "..");
    if (ends.size() > 2 || std::ranges::count(ends, "") > 0)
      refuse(option, item, "a range has two ends, as in 16..8192");
    Size size = parse_size(option, ends.front());
    const Size last = parse_size(option, ends.back());
    if (!fits_within(size, last, 1))
      refuse(option, item, "a range goes from a size up to a larger one of the same form");
    sizes.push_back(size);
    while (fits_within(size, last, 2)) {
      for (int& value : size) value *= 2;
      sizes.push_back(size);
    }
  }
  return without_repeats(sizes, std::equal_to());
}

std::vector<std::string> expand_ranges(std::string_view option, std::string_view text) {
  std::vector<std::string> items;
  for (const std::string& item : split_list(option, text)) {
    const std::vector<std::string> ends = split(item, "..");
    if (ends.size() != 2) {
      items.push_back(item);
      continue;
    }
    const int first = parse_number<int>(ends.front()).value_or(0);
    const int last = parse_number<int>(ends.back()).value_or(0);
    if (first < 1 || last < first) refuse(option, item, "a range goes up from 1 or more, as in 1..64");
    for (std::int64_t count = first; count <= last; count *= 2) items.push_back(std::to_string(count));
  }
  return without_repeats(items, std::equal_to());
}

Block parse_block(std::string_view option, std::string_view text) {
  const Size size = parse_dimensions(option, text, 2, "N or XxY, such as 16 or 32x8");
  return {size.front(), size.back()};
}

std::vector<Block> parse_blocks(std::string_view option, std::string_view text) {
  std::vector<Block> blocks;
  for (const std::string& item : split_list(option, text)) blocks.push_back(parse_block(option, item));
  return without_repeats(
      blocks, [](Block first, Block second) { return first.x == second.x && first.y == second.y; });
}

std::uint64_t parse_whole(std::string_view option, std::string_view text, std::uint64_t least,
                          std::uint64_t most) {
  const auto value = parse_number<std::uint64_t>(text);
  if (!value || *value < least || *value > most)
    refuse(option, text, fmt::format("use a whole number from {} to {}", least, most));
  return *value;
}

double parse_real(std::string_view option, std::string_view text, double least, double most) {
  const auto value = parse_fraction(text);
  if (!value || !(*value >= least && *value <= most))
    refuse(option, text,
           fmt::format("use a number from {:g} to {:g}, with a point for decimals", least, most));
  return *value;
}

CacheState parse_cache(std::string_view option, std::string_view text) {
  if (text != "cold" && text != "warm") refuse(option, text, "use cold or warm");
  return text == "cold" ? CacheState::cold : CacheState::warm;
}

std::vector<HostMemory> parse_routes(std::string_view option, std::string_view text) {
  const auto known = names_of(HostMemory{});
  std::vector<HostMemory> routes;
  for (const std::string& name : split_list(option, text)) {
    const auto route = enum_named<HostMemory>(known, name);
    if (!route) refuse(option, name, fmt::format("choose from {}", fmt::join(known, ", ")));
    routes.push_back(*route);
  }
  return without_repeats(routes, std::equal_to());
}

Numbers parse_numbers(std::string_view option, std::string_view text) {
  const auto numbers = enum_named<Numbers>(user::number_names, text);
  if (!numbers) refuse(option, text, fmt::format("use {}", fmt::join(user::number_names, " or ")));
  return *numbers;
}

std::filesystem::path parse_folder(std::string_view option, std::string_view text) {
  if (!std::filesystem::is_directory(text)) refuse(option, text, "there is no such folder");
  return text;
}

std::pair<Pixel, Pixel> parse_pixels(std::string_view option, std::string_view text) {
  const std::vector<std::string> known(user::pixel_names.begin(), user::pixel_names.end());
  std::vector<Pixel> pixels;
  for (const std::string& name : split_list(option, text)) {
    require_known("kind of pixel", name, known);
    pixels.push_back(enum_named<Pixel>(known, name).value());
  }
  if (pixels.size() > 2)
    throw UsageError(fmt::format("{} takes one kind, or the input's and the output's", option));
  return {pixels.front(), pixels.back()};
}

std::pair<std::string, std::string> parse_define(std::string_view option, std::string_view text) {
  const std::size_t equals = text.find('=');
  const std::string name(text.substr(0, equals));
  const bool identifier = !name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) == 0 &&
                          std::ranges::all_of(name, [](unsigned char letter) {
                            return std::isalnum(letter) != 0 || letter == '_';
                          });
  if (!identifier || text.find_first_of("\n\r") != std::string::npos || text.ends_with('\\'))
    refuse(option, text, "write it as NAME=VALUE, on one line");
  return {name, std::string(equals == std::string::npos ? "1" : text.substr(equals + 1))};
}

TunedMacro parse_tuning(std::string_view option, std::string_view text) {
  const auto [name, values] = parse_define(option, text);
  if (text.find('=') == std::string::npos) refuse(option, text, "write it as NAME=1,2,4");
  return {name, without_repeats(split_list(option, values), std::equal_to())};
}

void add_params(std::string_view option, std::string_view text, GivenParams& params) {
  std::string name;
  for (const std::string& item : split_list(option, text)) {
    const std::vector<std::string> parts = split(item, "=");
    if (parts.size() > 2 || std::ranges::count(parts, "") > 0 || (parts.size() == 1 && name.empty()))
      refuse(option, text, "write it as NAME=VALUE, or NAME=VALUE,VALUE for a case with each");
    if (parts.size() == 2) name = parts[0];
    params.try_emplace(name, GivenParam{fmt::format("{} {}", option, name)});
    params.at(name).values.push_back(parts.back());
  }
}

}  // namespace photofinish
