#include "app/user/build_cache.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <nlohmann/json.hpp>

#include "app/support/environment.hpp"
#include "app/support/files.hpp"
#include "app/support/hash.hpp"

namespace photofinish::user {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t largest_entry_bytes = 500'000'000;

}  // namespace

fs::path cache_folder(const char* kind) {
  const std::string caches = environment("XDG_CACHE_HOME");
  if (caches.empty() && environment("HOME").empty()) return {};
  fs::path folder =
      fs::path(caches.empty() ? environment("HOME") + "/.cache" : caches) / "photofinish" / kind;
  const auto month_ago = fs::file_time_type::clock::now() - std::chrono::days(30);
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.last_write_time(ignored) < month_ago) fs::remove_all(entry, ignored);
  }
  return folder;
}

BuildCache::BuildCache() : folder_(cache_folder("kernels")) {}

bool BuildCache::knows(const std::string& settings) const {
  std::error_code ignored;
  return !folder_.empty() && fs::exists(folder_ / content_hash(settings), ignored);
}

std::optional<BuiltLibrary> BuildCache::fetch(const std::string& settings, const std::string& text,
                                              const fs::path& path) const {
  const fs::path file = folder_ / content_hash(settings);
  try {
    const auto entry = nlohmann::json::from_cbor(read_file(file, largest_entry_bytes));
    if (entry.at("text") != content_hash(text)) return std::nullopt;
    write_file(path, entry.at("product").get<std::string>());
    std::error_code ignored;
    fs::last_write_time(file, fs::file_time_type::clock::now(), ignored);
    return BuiltLibrary{path, entry.at("log"), entry.at("ptx")};
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

void BuildCache::keep(const std::string& settings, const std::string& text,
                      const BuiltLibrary& product) const {
  // With these, the assembler reads a file of its own.
  const bool reads_more =
      text.find(".incbin") != std::string::npos || text.find(".include ") != std::string::npos;
  if (folder_.empty() || text.empty() || reads_more) return;
  try {
    std::string bytes;
    nlohmann::json::to_cbor({{"text", content_hash(text)},
                             {"product", read_file(product.path, largest_entry_bytes)},
                             {"log", product.log},
                             {"ptx", product.ptx}},
                            bytes);
    fs::create_directories(folder_);
    write_file(folder_ / content_hash(settings), bytes);
  } catch (const std::exception&) {
    return;
  }
}

bool reads_only_source(const std::vector<std::string>& flags) {
  constexpr std::array harmless{
      "D", "U", "I", "O", "G", "std=", "use_fast_math", "maxrregcount=", "fmad=", "expt-"};
  return std::ranges::all_of(flags, [&](const std::string& flag) {
    const std::size_t name = flag.find_first_not_of('-');
    return name > 0 && name != std::string::npos && std::ranges::any_of(harmless, [&](const char* start) {
             return flag.substr(name).starts_with(start);
           });
  });
}

}  // namespace photofinish::user
