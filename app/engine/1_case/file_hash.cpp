#include "app/engine/1_case/file_hash.hpp"

#include <filesystem>
#include <fstream>
#include <map>
#include <set>
#include <tuple>

#include "app/support/hash.hpp"
#include "app/support/interrupt.hpp"
#include "app/support/text.hpp"

namespace photofinish {
namespace {

namespace fs = std::filesystem;

/// Hashes chunk by chunk, so that a large file is never in memory whole.
std::string hash_of_bytes(const fs::path& path) {
  static std::map<std::tuple<fs::path, fs::file_time_type, std::uintmax_t>, std::string> known;
  std::error_code ignored;
  std::string& hash = known[{path, fs::last_write_time(path, ignored), fs::file_size(path, ignored)}];
  if (!hash.empty()) return hash;
  std::ifstream file(path, std::ios::binary);
  std::string piece(std::size_t{1} << 16, '\0');
  std::string hashes;
  while (file.read(piece.data(), std::ssize(piece)).gcount() > 0) {
    throw_if_interrupted();
    hashes += content_hash(std::string_view(piece).substr(0, file.gcount()));
  }
  return hash = content_hash(hashes);
}

std::string hash_of_folder(const fs::path& folder) {
  std::set<fs::path> files;
  std::error_code ignored;
  for (fs::recursive_directory_iterator each(folder, fs::directory_options::skip_permission_denied, ignored),
       end;
       each != end; each.increment(ignored)) {
    throw_if_interrupted();
    if (each->is_regular_file(ignored)) files.insert(each->path());
  }
  std::string all;
  for (const fs::path& file : files) all += file.lexically_relative(folder).string() + hash_of_bytes(file);
  return content_hash(all);
}

}  // namespace

std::optional<std::string> file_hash(const std::string& paths) {
  std::string all;
  for (const std::string& path : lines_of(paths)) {
    std::error_code ignored;
    if (fs::is_directory(path, ignored)) all += hash_of_folder(path);
    if (fs::is_regular_file(path, ignored)) all += hash_of_bytes(path);
  }
  return all.empty() ? std::nullopt : std::optional(content_hash(all));
}

}  // namespace photofinish
