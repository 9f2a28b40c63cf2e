// What nvcc has built is kept between runs, in ~/.cache/photofinish/kernels, for as long as every file that
// went into it has the same content. The cache is only a saving: where it cannot be read or written, files
// are compiled.
#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <string>

namespace photofinish::user {

struct Product {
  std::filesystem::path path;
  std::string log;
  std::string ptx;
};

/// Its functions may be called from several threads.
class BuildCache {
 public:
  /// Drops what has not been used for a month.
  BuildCache();

  /// `key` is all that decides a build, but for the content of files. The product is copied to `path`.
  std::optional<Product> fetch(const std::string& key, const std::filesystem::path& path);

  /// `preprocessed` is the source after the preprocessor, which names each file that it read. Those under
  /// `except` are photofinish's own.
  void keep(const std::string& key, const Product& product, const std::string& preprocessed,
            const std::filesystem::path& except);

  /// Of its content; empty if it cannot be read.
  std::string hash_of(const std::string& file);

 private:
  std::filesystem::path folder_;
  std::mutex mutex_;
  std::map<std::string, std::string> hashes_;
};

}  // namespace photofinish::user
