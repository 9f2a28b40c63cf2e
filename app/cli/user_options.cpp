#include "app/cli/user_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "app/cli/values.hpp"
#include "app/engine/checks/elements.hpp"
#include "app/user/workload_file.hpp"

namespace photofinish {
namespace {

std::pair<std::string, std::string> parse_define(const std::string& text) {
  const std::size_t equals = text.find('=');
  const std::string name = text.substr(0, equals);
  const bool identifier = !name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) == 0 &&
                          std::ranges::all_of(name, [](unsigned char letter) {
                            return std::isalnum(letter) != 0 || letter == '_';
                          });
  if (!identifier || text.find_first_of("\n\r") != std::string::npos || text.ends_with('\\')) {
    throw UsageError(fmt::format("--define '{}': write it as NAME=VALUE, on one line", text));
  }
  return {name, equals == std::string::npos ? "1" : text.substr(equals + 1)};
}

void refuse_without_kernel(const Options& options, std::initializer_list<const char*> names) {
  for (const char* option : names) {
    if (options.has(option))
      throw UsageError(fmt::format("{} is for your own kernel; add --kernel, or leave it out", option));
  }
}

void require_checks(const DeclaredCase& declared) {
  if (declared.can_be_checked()) return;
  if (!declared.users_code) {
    throw UsageError(fmt::format("{0} needs --kernel; photofinish template {0} prints a file to start from",
                                 declared.workload));
  }
  throw UsageError(fmt::format(
      "{} has no right answer; declare a c.reference(), or a c.judge() for each output", declared.workload));
}

user::KernelSource read_settings(const Options& options, const DeclaredCase& declared) {
  // Poison lies at least 128 from the right integer, and must never pass.
  const double most_tolerance = is_floating(declared.buffers[declared.first_output()].element) ? 0.5 : 127;
  user::KernelSource source{.shared_bytes = small_number(options, "--shared-bytes", 0, 1 << 20).value_or(0),
                            .tolerance = real_number(options, "--tolerance", 0, most_tolerance)};
  if (const auto text = options.text("--outputs-per-block"))
    source.outputs_per_block = parse_block("--outputs-per-block", *text);
  return source;
}

/// Two files of one name are told apart by a number.
std::string variant_name(const std::filesystem::path& path, const std::vector<user::KernelSource>& earlier) {
  const std::string stem = "user-" + path.stem().string();
  std::string name = stem;
  for (int copy = 2; std::ranges::count(earlier, name, &user::KernelSource::variant) > 0; ++copy)
    name = fmt::format("{}-{}", stem, copy);
  return name;
}

}  // namespace

std::vector<std::string> workload_files(const Options& options) {
  std::vector<std::string> files;
  std::ranges::copy_if(options.names, std::back_inserter(files), user::is_workload_file);
  return files;
}

user::BuildOptions read_build_options(const Options& options) {
  if (!options.has("--kernel") && workload_files(options).empty())
    refuse_without_kernel(options, {"--define", "-I", "--nvcc-flag"});
  user::BuildOptions build{.flags = options.all("--nvcc-flag")};
  for (const std::string& text : options.all("--define")) build.defines.push_back(parse_define(text));
  for (const std::string& folder : options.all("-I")) {
    if (!std::filesystem::is_directory(folder))
      throw UsageError(fmt::format("-I '{}': there is no such folder", folder));
    build.include_folders.emplace_back(folder);
  }
  return build;
}

std::vector<user::KernelSource> read_kernel_sources(const Options& options,
                                                    const std::vector<DeclaredCase>& cases) {
  const std::vector<std::string> paths = options.all("--kernel");
  if (paths.empty()) {
    refuse_without_kernel(options, {"--entry", "--outputs-per-block", "--shared-bytes", "--tolerance"});
    std::ranges::for_each(cases, require_checks);
    return {};
  }
  if (cases.front().workload != cases.back().workload)
    throw UsageError("--kernel is for one workload; name it, as in: photofinish run matmul --kernel my.cu");
  if (std::ranges::any_of(cases, [](const DeclaredCase& each) { return each.signatures.empty(); }))
    throw UsageError(fmt::format("--kernel does not apply to {}; leave it out, and see photofinish list",
                                 cases.front().workload));
  const std::vector<std::string> entries = options.all("--entry");
  if (entries.size() > 1 && paths.size() > 1 && entries.size() != paths.size()) {
    throw UsageError("give --entry once for all files, or once for each, in their order");
  }
  const std::size_t count = std::max(paths.size(), entries.size());
  if (count > max_list_length)
    throw UsageError(fmt::format("there are {} kernels; the limit is {}", count, max_list_length));

  std::vector<user::KernelSource> sources;
  for (std::size_t i = 0; i < count; ++i) {
    user::KernelSource source = read_settings(options, cases.front());
    source.path = paths[i % paths.size()];
    user::require_source_text(source.path);
    source.variant = variant_name(source.path, sources);
    if (!entries.empty()) source.entry = entries[i % entries.size()];
    sources.push_back(std::move(source));
  }
  return sources;
}

}  // namespace photofinish
