#include "app/user/older_code.hpp"

#include <fmt/format.h>

#include <optional>
#include <system_error>

#include "app/support/files.hpp"
#include "app/support/process.hpp"
#include "app/support/text.hpp"
#include "app/user/compiler.hpp"

namespace photofinish::user {
namespace {

namespace fs = std::filesystem;

/// Git's first line of output; none on failure.
std::optional<std::string> git(const fs::path& within, std::vector<std::string> arguments,
                               const std::map<std::string, std::string>& settings = {}) {
  constexpr double limit_s = 300;
  arguments.insert(arguments.begin(), {"git", "-C", within});
  const ProcessResult result = run_process(arguments, limit_s, settings);
  return result.status == 0 ? std::optional(result.out.substr(0, result.out.find('\n'))) : std::nullopt;
}

/// A copy of the repository's files as one revision has them.
class Checkout {
 public:
  Checkout(const std::string& revision, const fs::path& file, const fs::path& folder)
      : copy_(folder / "tree") {
    const auto refusal = [&](const std::string& why) {
      return UsageError(fmt::format("--against '{}' is no file, and {}", revision, why));
    };
    if (find_program("git").empty()) throw refusal("a revision needs git on PATH");
    const std::optional<std::string> top =
        git(fs::absolute(file).parent_path(), {"rev-parse", "--show-toplevel"});
    if (!top)
      throw refusal(fmt::format("'{}' is in no git repository that you own; check the path", file.string()));
    top_ = fs::canonical(*top);
    const std::optional<std::string> commit =
        revision.starts_with('-') ? std::nullopt
                                  : git(top_, {"rev-parse", "--verify", revision + "^{commit}"});
    if (!commit) throw refusal("git knows no such revision; a shallow clone must first fetch it");
    // A temporary git index leaves the user's alone.
    const std::map<std::string, std::string> settings{{"GIT_INDEX_FILE", folder / "index"},
                                                      {"GIT_LFS_SKIP_SMUDGE", "1"}};
    if (!git(top_, {"read-tree", *commit}, settings) ||
        !git(top_, {"checkout-index", "--all", fmt::format("--prefix={}/", copy_.string())}, settings))
      throw UsageError(
          fmt::format("--against '{}': git could not write its files; see that TMPDIR has room", revision));
  }

  [[nodiscard]] const fs::path& repository() const { return top_; }
  [[nodiscard]] const fs::path& copy() const { return copy_; }

  /// None for a path outside the repository, or one that the revision lacks.
  [[nodiscard]] std::optional<fs::path> older(const fs::path& path) const {
    std::error_code unknown;
    const fs::path within = fs::canonical(path, unknown).lexically_relative(top_);
    if (unknown || *within.begin() == ".." || !fs::exists(copy_ / within, unknown)) return std::nullopt;
    return (copy_ / within).lexically_normal();
  }

 private:
  fs::path top_;
  fs::path copy_;
};

}  // namespace

OlderCode find_older_code(const std::string& against, const std::vector<std::string>& files,
                          const BuildOptions& build, const fs::path& folder) {
  require_folder(folder);
  if (std::error_code ignored; fs::is_regular_file(against, ignored)) {
    if (files.size() > 1)
      throw UsageError(fmt::format("--against '{}' is one file, and {} are to race; name a git revision",
                                   against, files.size()));
    require_source_text(against);
    return {{{files.at(0), against}}, build};
  }

  const Checkout checkout(against, files.at(0), folder);
  OlderCode code{.build = {build.defines}};
  for (const fs::path& each : build.include_folders) {
    if (const auto older = checkout.older(each)) code.build.include_folders.push_back(*older);
  }
  // What git does not hold, such as a generated header or a submodule, is found where it lies now.
  code.build.include_folders.insert(code.build.include_folders.end(), build.include_folders.begin(),
                                    build.include_folders.end());
  for (const std::string& file : files) {
    const std::optional<fs::path> older = checkout.older(file);
    if (!older) continue;
    code.files[file] = *older;
    code.build.include_folders.push_back(fs::absolute(file).parent_path());
  }
  if (code.files.empty())
    throw UsageError(
        fmt::format("--against '{}': that revision has no '{}'; name a later one, or the older file itself",
                    against, files[0]));
  code.files[checkout.repository()] = checkout.copy();
  for (const std::string& flag : build.flags) {
    const std::size_t start = flag.starts_with("-I") || flag.starts_with("-L") ? 2 : 0;
    if (const auto older = checkout.older(flag.substr(start))) {
      code.build.flags.push_back(flag.substr(0, start) + older->string());
      if (start == 0) continue;
    }
    code.build.flags.push_back(flag);
  }
  return code;
}

}  // namespace photofinish::user
