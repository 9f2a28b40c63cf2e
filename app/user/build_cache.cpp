#include "app/user/build_cache.hpp"

#include <iomanip>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "app/support/environment.hpp"
#include "app/support/files.hpp"
#include "app/support/hash.hpp"
#include "photofinish/errors.hpp"

namespace photofinish::user {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t largest_entry_bytes = 500'000'000;

/// From lines such as: # 12 "/usr/include/stdio.h" 3
std::set<std::string> files_named_in(const std::string& preprocessed) {
  std::set<std::string> files;
  std::istringstream lines(preprocessed);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("# ")) continue;
    std::istringstream words(line.substr(2));
    int number = 0;
    int flag = 0;
    std::string file;
    if (words >> number >> std::quoted(file) >> flag && flag == 1) files.insert(file);  // 1 opens a file.
  }
  return files;
}

}  // namespace

BuildCache::BuildCache() {
  const std::string caches = environment("XDG_CACHE_HOME");
  if (caches.empty() && environment("HOME").empty()) return;
  folder_ = fs::path(caches.empty() ? environment("HOME") + "/.cache" : caches) / "photofinish/kernels";
  const auto month_ago = fs::file_time_type::clock::now() - std::chrono::days(30);
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_, ignored)) {
    if (entry.last_write_time(ignored) < month_ago) fs::remove(entry, ignored);
  }
}

std::string BuildCache::hash_of(const std::string& file) {
  const std::scoped_lock lock(mutex_);
  const auto [known, is_new] = hashes_.try_emplace(file);
  std::error_code ignored;
  try {
    if (is_new && fs::is_regular_file(file, ignored))
      known->second = content_hash(read_file(file, largest_entry_bytes));
  } catch (const UsageError&) {
    known->second.clear();
  }
  return known->second;
}

std::optional<Product> BuildCache::fetch(const std::string& key, const fs::path& path) {
  if (folder_.empty()) return std::nullopt;
  const fs::path file = folder_ / content_hash(key);
  try {
    const auto entry = nlohmann::json::from_cbor(read_file(file, largest_entry_bytes));
    for (const auto& [source, hash] : entry.at("sources").get<std::map<std::string, std::string>>()) {
      if (hash_of(source) != hash) return std::nullopt;
    }
    write_file(path, entry.at("product").get<std::string>());
    std::error_code ignored;
    fs::last_write_time(file, fs::file_time_type::clock::now(), ignored);
    return Product{path, entry.at("log"), entry.at("ptx")};
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

void BuildCache::keep(const std::string& key, const Product& product, const std::string& preprocessed,
                      const fs::path& except) {
  try {
    std::map<std::string, std::string> sources;
    for (const std::string& name : files_named_in(preprocessed)) {
      // A link to a folder of the user's is gone with the run, so a file is known by the folder itself.
      const std::string source = fs::canonical(fs::absolute(name).parent_path()) / fs::path(name).filename();
      if (!source.starts_with(fs::canonical(except).string())) sources[source] = hash_of(source);
    }
    if (folder_.empty() || sources.empty()) return;
    std::string bytes;
    nlohmann::json::to_cbor({{"sources", sources},
                             {"product", read_file(product.path, largest_entry_bytes)},
                             {"log", product.log},
                             {"ptx", product.ptx}},
                            bytes);
    fs::create_directories(folder_);
    write_file(folder_ / content_hash(key), bytes);
  } catch (const std::exception&) {
    return;
  }
}

}  // namespace photofinish::user
