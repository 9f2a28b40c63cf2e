// Tasks that a confined worker, which may write only in its scratch folder, asks its supervisor to run. The
// supervisor serves any worker, and caches each answer for later ones.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <utility>

#include "app/user/builder.hpp"

namespace photofinish::user {

enum class Errand : std::uint8_t { build, watch_main, sanitize, count };

/// Blocks until the answer comes. Thread-safe.
using RunErrand = std::function<nlohmann::json(Errand, const nlohmann::json& request)>;

/// The supervisor's part. Thread-safe.
class ErrandRunner {
 public:
  /// `folder` is the run's.
  ErrandRunner(std::filesystem::path folder, BuildOptions options);

  /// How to build the code that --against names.
  void add_older(BuildOptions options);

  /// How to count a row's accesses. A confined worker cannot start that process itself: the driver would not
  /// start there, since a child inherits the right to its parent's /proc/self/task and not to its own.
  void count_with(std::function<nlohmann::json(const nlohmann::json& request)> count) {
    count_ = std::move(count);
  }

  /// An error is part of the answer.
  nlohmann::json run(Errand errand, const nlohmann::json& request);

  /// Reads a worker's request file of that name, and writes the answer file.
  void answer(const std::string& name);

 private:
  std::filesystem::path folder_;
  Builder builder_;
  std::optional<Builder> older_builder_;
  std::function<nlohmann::json(const nlohmann::json&)> count_;
};

/// The worker's part: writes the request, calls `tell` with its name, and waits for the answer.
nlohmann::json ask_for(Errand errand, const nlohmann::json& request, const std::filesystem::path& folder,
                       const std::function<void(const std::string& name)>& tell);

/// Throws the error that is in an answer, if any.
void require_success(const nlohmann::json& answer);

/// The part of an errand that runs a kernel file's code, in a process of its own.
void run_errand_child(const std::filesystem::path& file);

/// The one place in a run's folder where a kernel file's code may write.
inline std::filesystem::path scratch_in(const std::filesystem::path& folder) { return folder / "scratch"; }

}  // namespace photofinish::user
