// Follows the program's launches, and counts those that are in the plan.
//
// A launch comes in steps: its call to the driver is entered; its module may be loaded; it begins; it ends;
// and the call is left. Only the third step names the kernel, but a module cannot be patched there. So it is
// patched as the call is entered, if the kernel may be the wanted one.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <fstream>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "app/explain/counter/gpu/patched_launch.hpp"
#include "app/explain/counter/gpu/patched_module.hpp"
#include "app/explain/counter/gpu/watchdog.hpp"

namespace photofinish::explain::counter {

using Sides = std::array<std::uint32_t, 6>;  // Of the grid and of the block.

class LaunchFollower {
 public:
  void follow_plan(const std::string& folder);
  void list_launches(const char* file) { list_ = file == nullptr ? std::ofstream() : std::ofstream(file); }

  void note_module(const Sanitizer_ResourceModuleData& module);
  void forget_module(CUmodule module) { modules_.erase(module); }
  void note_texture() { has_textures_ = true; }

  void enter_call(CUfunction function, const Sides& sides, CUstream stream);
  void begin_launch(const Sanitizer_LaunchData& launch);
  void end_launch(Sanitizer_StreamHandle stream);
  void leave_call();

 private:
  struct Target {
    int number = 0;
    std::int64_t launches_to_skip = 0;
    Settings settings{};
    bool ends_process_if_cut = false;
    Sides sides{};
    std::string symbol;
  };

  struct Module {
    CUcontext context = nullptr;
    std::string cubin;              ///< Only if it has line information.
    std::set<std::string> kernels;  ///< Those that are in the plan, or were listed.
  };

  /// A call that may launch a target.
  struct PatchedCall {
    explicit PatchedCall(time_t seconds) : watchdog(seconds) {}

    Watchdog watchdog;
    std::thread::id thread = std::this_thread::get_id();
    std::set<std::string> wanted;
    std::map<CUmodule, PatchedModule> modules;
    Target target;  ///< These three are set once it proves to be one.
    CUmodule module = nullptr;
    std::optional<PatchedLaunch> launch;
  };

  [[nodiscard]] bool is_in_patched_call() const {
    return call_ && call_->thread == std::this_thread::get_id();
  }
  void patch_wanted_modules();
  void save_counts(PatchedLaunch& launch);
  void write(const std::string& kind, const std::string& bytes) const;

  std::string folder_;
  std::vector<Target> targets_;
  std::map<CUmodule, Module> modules_;
  std::map<CUfunction, std::string> symbols_;  ///< Of the functions that have been launched.
  std::unique_ptr<PatchedCall> call_;
  bool has_textures_ = false;
  std::ofstream list_;
  std::chrono::steady_clock::time_point begun_at_;
};

}  // namespace photofinish::explain::counter
