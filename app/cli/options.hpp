// The options of each command, as typed. They are given their meaning when a plan is made.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace photofinish {

struct Options {
  std::vector<std::string> names;  ///< The positional arguments.
  /// By option, such as "--size". One that was repeated has its values joined by commas; a flag's is empty.
  std::map<std::string, std::string, std::less<>> given;

  [[nodiscard]] std::optional<std::string> text(std::string_view option) const {
    const auto found = given.find(option);
    return found == given.end() ? std::nullopt : std::optional(found->second);
  }

  [[nodiscard]] bool has(std::string_view option) const { return given.contains(option); }
};

}  // namespace photofinish
