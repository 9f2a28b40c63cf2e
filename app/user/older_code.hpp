// The code that --against names: another file, or the user's files as a git revision has them.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "app/user/builder.hpp"

namespace photofinish::user {

struct OlderCode {
  std::map<std::string, std::string> files;  ///< Where each file's older version lies, and the repository's.
  BuildOptions build;                        ///< With that revision's headers and sources.
};

/// A revision's files are written under `folder`. The repository is only read. Throws a UsageError.
OlderCode find_older_code(const std::string& against, const std::vector<std::string>& files,
                          const BuildOptions& build, const std::filesystem::path& folder);

}  // namespace photofinish::user
