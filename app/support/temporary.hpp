// A private folder that goes, with all that is in it, when its owner does.
#pragma once

#include <cstdlib>
#include <filesystem>

#include "app/support/environment.hpp"
#include "photofinish/errors.hpp"

namespace photofinish {

class TemporaryFolder {
 public:
  TemporaryFolder() {
    const std::string parent = environment("TMPDIR").empty() ? "/tmp" : environment("TMPDIR");
    std::string pattern = std::filesystem::absolute(parent) / "photofinish-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) {
      throw UsageError("cannot make a folder in '" + parent + "'; set TMPDIR to one that can be written");
    }
    path_ = pattern;
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace photofinish
