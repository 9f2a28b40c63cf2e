#include "app/cli/file_lists.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "app/cli/values.hpp"
#include "app/images/image_list.hpp"
#include "app/support/text.hpp"
#include "app/user/workload_file.hpp"

namespace photofinish {
namespace {

namespace fs = std::filesystem;

/// The option's values, each with the positional arguments that follow it and `belong` to it.
std::vector<std::string> take_list(RunOptions& options, const std::string& option, const auto& belongs) {
  std::vector<std::string> values;
  const std::vector<std::string>& words = options.arguments;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (*word != option && !word->starts_with(option + "=")) continue;
    if (*word == option && word + 1 == words.end()) break;  // It is the value of another option.
    values.push_back(*word == option ? *++word : word->substr(option.size() + 1));
    for (; word + 1 != words.end(); ++word) {
      const auto name = std::ranges::find(options.names, word[1]);
      if (name == options.names.end() || !belongs(*name)) break;
      values.push_back(*name);
      options.names.erase(name);
    }
  }
  return values;
}

/// Files of one name are told apart by as many of their folders as it takes.
void name_by_folders(std::vector<KernelFile>& files) {
  std::vector<fs::path> folders;
  for (const auto& [path, name] : files) {
    fs::path& folder = folders.emplace_back(fs::absolute(path).lexically_normal());
    for (auto left = std::ranges::count(name, '/'); left >= 0; --left) folder = folder.parent_path();
  }
  for (bool any = true; std::exchange(any, false);) {
    const auto before = files;
    const auto folders_before = folders;
    for (std::size_t i = 0; i < files.size(); ++i) {
      bool shared = false;
      for (std::size_t j = 0; j < files.size(); ++j)
        shared =
            shared || (before[i].row_name == before[j].row_name && folders_before[i] != folders_before[j]);
      if (!shared || !folders[i].has_filename()) continue;
      files[i].row_name.insert(std::string_view("user-").size(), folders[i].filename().string() + "/");
      folders[i] = folders[i].parent_path();
      any = true;
    }
  }
}

/// Beside CUDA files, a Python file is more likely a script that plots their results.
bool holds_a_cu_file(const fs::path& folder) {
  std::error_code ignored;
  for (fs::recursive_directory_iterator each(folder, fs::directory_options::skip_permission_denied, ignored),
       end;
       each != end; each.increment(ignored)) {
    if (lower_case(each->path().extension().string()) == ".cu") return true;
  }
  return false;
}

/// As in blur,convolve:taps.txt.
std::vector<std::string> files_in_stages(const std::string& stages) {
  std::vector<std::string> files;
  for (const std::string& stage : split(stages, ",")) {
    const std::string value = split(stage.substr(stage.find(':') + 1), ",").front();
    std::error_code ignored;
    if (lower_case(stage).starts_with("convolve") && fs::is_regular_file(value, ignored))
      files.push_back(value);
  }
  return files;
}

}  // namespace

std::string take_images(const std::string& option, RunOptions& options) {
  const auto is_image = [&](const std::string& name) {
    std::error_code ignored;
    return std::ranges::count(options.catalogue->workloads, name, &Workload::name) == 0 &&
           !user::is_workload_file(name) &&
           (name.find_first_of("./") != std::string::npos || fs::exists(name, ignored));
  };
  return fmt::format("{}", fmt::join(take_list(options, option, is_image), "\n"));
}

std::vector<KernelFile> take_kernel_files(const std::string& option, RunOptions& options) {
  const auto is_kernel = [&](const std::string& name) {
    // One name must be left, for the workload.
    return options.names.size() > 1 &&
           (name.ends_with(".cu") || name.ends_with(".cuh") || name.ends_with(".py") || name.ends_with('/'));
  };
  std::vector<KernelFile> files;
  for (const fs::path typed : take_list(options, option, is_kernel)) {
    if (typed.extension() == ".ipynb")
      throw UsageError(
          fmt::format("{} is a notebook; save the kernel's cell as a .cu or .py file, as %%writefile does",
                      typed.string()));
    std::error_code ignored;
    if (!fs::is_directory(typed, ignored)) {
      files.push_back({typed, "user-" + typed.stem().string()});
      continue;
    }
    const auto before = std::ssize(files);
    const char* const extension = holds_a_cu_file(typed) ? ".cu" : ".py";
    for (fs::recursive_directory_iterator each(typed, fs::directory_options::skip_permission_denied, ignored),
         end;
         each != end; each.increment(ignored)) {
      const fs::path& path = each->path();
      // An archive from a Mac has a hidden twin of each file, and an editor keeps copies in hidden folders.
      if (path.filename().string().starts_with('.')) {
        each.disable_recursion_pending();
      } else if (lower_case(path.extension().string()) == extension && !each->is_directory(ignored)) {
        files.push_back({path, "user-" + path.lexically_relative(typed).replace_extension().string()});
      }
      if (files.size() > max_list_length)
        throw UsageError(
            fmt::format("'{}' has over {} .cu files, which is the limit", typed.string(), max_list_length));
    }
    if (std::ssize(files) == before)
      throw UsageError(fmt::format("'{}' has no .cu file under it, and no .py file", typed.string()));
    std::ranges::sort(files.begin() + before, files.end(), {}, &KernelFile::path);
  }
  name_by_folders(files);
  return files;
}

std::vector<std::string> workload_files(const std::vector<std::string>& names) {
  std::vector<std::string> files;
  std::ranges::copy_if(names, std::back_inserter(files), user::is_workload_file);
  return files;
}

std::vector<std::string> input_files(const GivenParams& params) {
  std::vector<std::string> files;
  for (const auto& [name, param] : params) {
    for (const std::string& value : param.values) {
      std::error_code ignored;
      if (fs::exists(value, ignored)) files.push_back(value);
      if (name == "stages") std::ranges::copy(files_in_stages(value), std::back_inserter(files));
      if (name == "image" && names_a_stream(value))
        std::ranges::copy(list_images(value).images, std::back_inserter(files));
    }
  }
  return files;
}

}  // namespace photofinish
