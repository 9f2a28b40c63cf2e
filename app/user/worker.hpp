// A run with code of the user's takes place in a second process, the worker. If a variant crashes, hangs or
// faults on the card, only the worker is lost. The first process, its supervisor, keeps the record, and
// starts another worker, which takes up the same case with that row marked as failed.
//
// They share a folder. The supervisor writes an order there, and the worker a line of JSON for each event.
#pragma once

#include <filesystem>
#include <functional>

#include "app/user/run_listener.hpp"

namespace photofinish::user {

/// What a worker must know besides the command line.
struct Order {
  std::size_t first_case = 0;
  std::map<std::string, std::string> failures;  ///< Of that case's rows, by label.
  std::set<std::string> uncapturable;           ///< Rows that do not survive being recorded as a graph.
  std::map<std::string, std::string> copies;    ///< Of files that can be read only once, by their paths.
  std::map<std::string, std::string> older;     ///< With --against: where each file's older self lies.
};

/// A run, as its supervisor must know it.
struct Supervised {
  std::vector<std::string> arguments;  ///< The command line.
  std::vector<std::string> files;      ///< Those that it will read.
  BuildOptions build;
  std::optional<std::string> against;
  bool in_python = false;
  std::vector<std::string> own_code;  ///< The files that have an older self.
  /// Errand::count. It is given the command and the settings that start a process like a worker.
  std::function<nlohmann::json(const std::vector<std::string>& command,
                               const std::map<std::string, std::string>& settings,
                               const nlohmann::json& request)>
      count;
  /// Starts the process for that early, with the same command and settings.
  std::function<void(const std::vector<std::string>&, const std::map<std::string, std::string>&)>
      prepare_to_count;
};

/// Runs this program again with the same arguments, as often as it takes, and passes its events on to
/// `listener`. Throws what the worker threw.
void supervise(const Supervised& run, RunListener& listener);

/// None, unless this process is a worker.
std::optional<std::filesystem::path> worker_folder();

/// What the supervisor wrote in that folder.
Order read_order(const std::filesystem::path& folder);

/// From now on, this process can change no file but in those folders and in the run's scratch folder.
void confine_like_a_worker(const std::filesystem::path& folder, std::vector<std::filesystem::path> writable);

/// The worker's part: does the work, tells the supervisor how that went, and ends the process.
/// With `writable`, it is confined.
[[noreturn]] void work_and_exit(const std::filesystem::path& folder,
                                std::optional<std::vector<std::filesystem::path>> writable,
                                const std::function<void(const Order&, RunListener&)>& work);

}  // namespace photofinish::user
