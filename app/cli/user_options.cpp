#include "app/cli/user_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "app/user/workload_file.hpp"

namespace photofinish {

std::pair<std::string, std::string> parse_define(const char* option, const std::string& text) {
  const std::size_t equals = text.find('=');
  const std::string name = text.substr(0, equals);
  const bool identifier = !name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) == 0 &&
                          std::ranges::all_of(name, [](unsigned char letter) {
                            return std::isalnum(letter) != 0 || letter == '_';
                          });
  if (!identifier || text.find_first_of("\n\r") != std::string::npos || text.ends_with('\\')) {
    throw UsageError(fmt::format("{} '{}': write it as NAME=VALUE, on one line", option, text));
  }
  return {name, equals == std::string::npos ? "1" : text.substr(equals + 1)};
}

void refuse_without_kernel(const Options& options, std::initializer_list<const char*> names) {
  for (const char* option : names) {
    if (options.has(option))
      throw UsageError(fmt::format("{} is for your own kernel; add --kernel, or leave it out", option));
  }
}

std::vector<std::string> workload_files(const Options& options) {
  std::vector<std::string> files;
  std::ranges::copy_if(options.names, std::back_inserter(files), user::is_workload_file);
  return files;
}

user::BuildOptions read_build_options(const Options& options) {
  if (!options.has("--kernel") && workload_files(options).empty())
    refuse_without_kernel(options, {"--define", "-I", "--nvcc-flag"});
  user::BuildOptions build{.flags = options.all("--nvcc-flag")};
  for (const std::string& text : options.all("--define"))
    build.defines.push_back(parse_define("--define", text));
  for (const std::string& folder : options.all("-I")) {
    if (!std::filesystem::is_directory(folder))
      throw UsageError(fmt::format("-I '{}': there is no such folder", folder));
    build.include_folders.emplace_back(folder);
  }
  return build;
}

}  // namespace photofinish
