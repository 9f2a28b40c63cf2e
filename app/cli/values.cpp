#include "app/cli/values.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <map>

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

Size parse_size(std::string_view text) {
  static const std::map<std::string, Size> named{
      {"1080p", {1920, 1080}}, {"4k", {3840, 2160}}, {"8k", {7680, 4320}}};
  const auto found = named.find(lower_case(text));
  if (found != named.end()) return found->second;
  return parse_dimensions("--size", text, 3,
                          "N, MxNxK, WxH, 1080p, 4k or 8k, or as a range such as 16..8192");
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

std::vector<Size> parse_sizes(std::string_view text) {
  std::vector<Size> sizes;
  for (const std::string& item : split_list("--size", text)) {
    const std::vector<std::string> ends = split(item, "..");
    if (ends.size() > 2 || std::ranges::count(ends, "") > 0)
      refuse("--size", item, "a range has two ends, as in 16..8192");
    Size size = parse_size(ends.front());
    const Size last = parse_size(ends.back());
    if (!fits_within(size, last, 1))
      refuse("--size", item, "a range goes from a size up to a larger one of the same form");
    sizes.push_back(size);
    while (fits_within(size, last, 2)) {
      for (int& value : size) value *= 2;
      sizes.push_back(size);
    }
  }
  return without_repeats(sizes, std::equal_to());
}

Block parse_block(std::string_view option, std::string_view text) {
  const Size size = parse_dimensions(option, text, 2, "N or XxY, such as 16 or 32x8");
  return {size.front(), size.back()};
}

std::vector<Block> parse_blocks(std::string_view text) {
  std::vector<Block> blocks;
  for (const std::string& item : split_list("--block", text)) blocks.push_back(parse_block("--block", item));
  return without_repeats(
      blocks, [](Block first, Block second) { return first.x == second.x && first.y == second.y; });
}

std::optional<std::uint64_t> whole_number(const Options& options, std::string_view option,
                                          std::uint64_t least, std::uint64_t most) {
  const auto text = options.text(option);
  if (!text) return std::nullopt;
  const auto value = parse_number<std::uint64_t>(*text);
  if (!value || *value < least || *value > most) {
    refuse(option, *text, fmt::format("use a whole number from {} to {}", least, most));
  }
  return value;
}

std::optional<int> small_number(const Options& options, std::string_view option, int least, int most) {
  const auto value = whole_number(options, option, least, most);
  return value ? std::optional(static_cast<int>(*value)) : std::nullopt;
}

std::optional<double> real_number(const Options& options, std::string_view option, double least,
                                  double most) {
  const auto text = options.text(option);
  if (!text) return std::nullopt;
  const auto value = parse_fraction(*text);
  if (!value || !(*value >= least && *value <= most)) {
    refuse(option, *text,
           fmt::format("use a number from {:g} to {:g}, with a point for decimals", least, most));
  }
  return value;
}

std::optional<std::string> choice(const Options& options, std::string_view option,
                                  const std::vector<std::string>& choices) {
  auto text = options.text(option);
  if (text && std::ranges::count(choices, *text) == 0)
    refuse(option, *text, fmt::format("use {}", fmt::join(choices, " or ")));
  return text;
}

std::optional<int> thread_count(const Options& options) {
  return small_number(options, "--threads", 1, 1024);
}

std::optional<int> device_number(const Options& options) {
  return small_number(options, "--device", 0, 1023);
}

}  // namespace photofinish
