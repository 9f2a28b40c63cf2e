// Caches nvcc's output between runs, in ~/.cache/photofinish/kernels, keyed by the preprocessed source. If
// the cache cannot be read or written, files are simply compiled.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace photofinish::user {

/// Under ~/.cache/photofinish, cleared of what is over a month old. Empty if there is no home.
std::filesystem::path cache_folder(const char* kind);

struct BuiltLibrary {
  std::filesystem::path path;
  std::string log;
  std::string ptx;
};

/// Thread-safe.
class BuildCache {
 public:
  /// Drops what has not been used for a month.
  BuildCache();

  /// Whether an earlier build had these `settings`, and so may well have had the same text.
  [[nodiscard]] bool knows(const std::string& settings) const;

  /// The product is copied to `path`.
  [[nodiscard]] std::optional<BuiltLibrary> fetch(const std::string& settings, const std::string& text,
                                                  const std::filesystem::path& path) const;

  void keep(const std::string& settings, const std::string& text, const BuiltLibrary& product) const;

 private:
  std::filesystem::path folder_;
};

/// Whether these user flags add no input that the preprocessor misses. A library, an object, another source
/// or an options file could change unseen.
bool reads_only_source(const std::vector<std::string>& flags);

}  // namespace photofinish::user
