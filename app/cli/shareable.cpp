#include "app/cli/shareable.hpp"

#include <algorithm>

#include "app/support/hash.hpp"
#include "app/support/paths.hpp"
#include "app/workloads/catalogue.hpp"

namespace photofinish {
namespace {

void drop_folders(std::string& text) { text = without_folders(text); }

void drop_folders(Warning& warning) {
  drop_folders(warning.message);
  drop_folders(warning.fix);
}

/// Two jobs that differed in a folder alone still differ, by a hash. A stage's taps have their own.
void drop_folders(Params& params) {
  for (auto& [name, value] : params.values) {
    auto* text = std::get_if<std::string>(&value);
    if (text == nullptr || without_folders(*text) == *text) continue;
    if (name != "stages") params.values.try_emplace(name + "_hash", content_hash(*text));
    drop_folders(*text);
  }
}

template <class T>
void drop_folders(std::vector<T>& items) {
  for (T& item : items) drop_folders(item);
}

template <class T>
void drop_folders(std::optional<T>& item) {
  if (item) drop_folders(*item);
}

void drop_folders_in(CaseResult& result) {
  drop_folders(result.notes);
  drop_folders(result.warnings);
  drop_folders(result.params);
  for (VariantResult& variant : result.variants) {
    drop_folders(variant.reason);
    drop_folders(variant.note);
    drop_folders(variant.explanation.not_counted);
  }
}

void shorten_kernel_paths(Record& record) {
  std::vector<std::pair<const std::string*, std::string*>> names_and_paths;
  std::vector<std::string> paths;
  for (CaseResult& result : record.cases) {
    for (VariantResult& variant : result.variants) {
      if (!variant.kernel || !variant.kernel->path) continue;
      KernelInfo& kernel = *variant.kernel;
      names_and_paths.emplace_back(kernel.tuning ? &kernel.tuning->kernel : &variant.name, &*kernel.path);
      paths.push_back(*kernel.path);
    }
  }
  const std::map<std::string, std::string> shortest = shortest_distinct_paths(paths);
  for (const auto& [name, path] : names_and_paths) {
    // A file that was found under a folder keeps the way from there, which its row's name has too.
    const auto folders =
        std::max(std::ranges::count(*name, '/'), std::ranges::count(shortest.at(*path), '/'));
    *path = last_parts(*path, 1 + folders);
  }
}

bool is_of_our_scene(const CaseResult& result) {
  return !result.image &&
         std::ranges::count(built_in_catalogue().workloads, result.workload, &Workload::name) > 0;
}

}  // namespace

Record shareable(Record record, bool with_thumbnails) {
  drop_folders(record.machine.build.flags);
  drop_folders(record.machine.no_gpu_reason);
  drop_folders(record.warnings);
  for (CaseResult& result : record.cases) {
    drop_folders_in(result);
    if (!with_thumbnails && !is_of_our_scene(result)) result.thumbnails.reset();
  }
  shorten_kernel_paths(record);
  for (PitfallResult& pitfall : record.pitfalls) drop_folders(pitfall.reason);
  if (record.check) drop_folders(record.check->caveats);
  return record;
}

}  // namespace photofinish
