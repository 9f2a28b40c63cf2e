// What the command line asks for. option_table.cpp says which option fills each field.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "app/engine/race.hpp"
#include "app/user/kernels/kernel_source.hpp"
#include "app/workloads/catalogue.hpp"

namespace photofinish {

struct MachineOptions {
  std::optional<int> threads;
  std::optional<int> device;
};

struct OutputOptions {
  std::optional<std::string> json;
  std::optional<std::string> csv;
  std::optional<std::string> markdown;
  std::optional<std::string> html;
  std::optional<std::string> charts_folder;
  std::optional<std::string> save_folder;  ///< For the cases' inputs and the variants' outputs.
  bool thumbnails = false;
};

/// A workload's parameter. Its values stay text, since only the workload knows their type.
struct GivenParam {
  std::string option;  ///< As it was typed: "--window", or "--param window".
  std::vector<std::string> values;
};

using GivenParams = std::map<std::string, GivenParam>;

struct KernelFile {
  std::filesystem::path path;
  std::string row_name;  ///< Such as "user-my".
};

struct TunedMacro {
  std::string name;
  std::vector<std::string> values;
};

struct KernelOptions {
  std::vector<KernelFile> files;
  std::vector<std::string> entries;
  std::vector<std::string> calls;
  std::vector<TunedMacro> tuning;
  user::KernelSource settings;           ///< What all the kernels have in common.
  std::optional<std::string> tolerance;  ///< Text, since its range depends on the workload's output.
  bool keep_going = false;
  bool sanitize = false;

  [[nodiscard]] bool any() const { return !files.empty(); }
};

struct RunOptions {
  std::vector<std::string> arguments;  ///< The whole command line, without the program.
  const Catalogue* catalogue = nullptr;
  std::vector<std::string> names;  ///< The positional arguments: workloads, or their files.

  std::vector<Size> sizes;
  GivenParams params;
  std::vector<std::string> resident;

  std::vector<std::string> variants;
  std::optional<std::string> baseline;
  std::vector<Block> blocks;
  std::optional<std::string> against;
  std::map<std::string, std::string> older;  ///< In a worker, with --against: each file's older self.

  Conditions conditions{.watches_the_machine = true};
  std::optional<double> max_time_s;
  bool explain = false;  ///< Our own GPU rows too.
  std::vector<HostMemory> routes{HostMemory::pinned};

  MachineOptions machine;
  KernelOptions kernels;
  user::BuildOptions build;
  OutputOptions outputs;
};

struct CompareOptions {
  std::optional<double> limit_percent;
  std::vector<std::string> variants;
  std::vector<std::string> baselines;
};

}  // namespace photofinish
