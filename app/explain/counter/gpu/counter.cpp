// The library that is preloaded into the program. It follows the launches, and patches those in the plan.
#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "app/explain/counter/gpu/patched_launch.hpp"

namespace photofinish::explain::counter {
namespace {

using Sides = std::array<std::uint32_t, 6>;  // Of the grid and of the block.

struct Target {
  int number = 0;
  std::int64_t launches_to_skip = 0;
  Settings settings{};
  bool ends_process_if_cut = false;
  Sides sides{};
  std::string symbol;
};

Sides sides_of(const Sanitizer_LaunchData& launch) {
  return {launch.gridDim_x,  launch.gridDim_y,  launch.gridDim_z,
          launch.blockDim_x, launch.blockDim_y, launch.blockDim_z};
}

class LaunchFollower {
 public:
  void follow_plan(const std::string& folder) {
    folder_ = folder;
    targets_.clear();
    std::ifstream plan(folder + "/" + plan_file);
    for (Target target; plan >> target.number >> target.launches_to_skip >> target.settings.block_stride >>
                        target.settings.time_limit_ns >> target.ends_process_if_cut;) {
      for (std::uint32_t& side : target.sides) plan >> side;
      if (plan >> target.symbol) targets_.push_back(target);
    }
  }

  void list_launches(const char* file) { list_ = file == nullptr ? std::ofstream() : std::ofstream(file); }

  /// Only a cubin with line information is of use later.
  void note_module(const Sanitizer_ResourceModuleData& module) {
    const std::string_view cubin(module.pCubin, module.cubinSize);
    cubins_[module.module] = cubin.find(".debug_line") == std::string_view::npos ? "" : cubin;
  }

  void note_texture() { has_textures_ = true; }

  void begin(const Sanitizer_LaunchData& launch) {
    if (list_.is_open()) {
      SANITIZER(sanitizerStreamSynchronize)(launch.hStream);
      for (const std::uint32_t side : sides_of(launch)) list_ << side << ' ';
      list_ << launch.functionName << ' ';
      begun_at_ = std::chrono::steady_clock::now();
    }
    for (auto target = targets_.begin(); target != targets_.end(); ++target) {
      if (target->sides != sides_of(launch) || target->symbol != launch.functionName) continue;
      if (target->launches_to_skip-- > 0 || running_) return;
      running_ = std::make_unique<Running>(Running{*target, launch.module, std::this_thread::get_id()});
      targets_.erase(target);
      write("cubin", cubins_[launch.module]);  // It also shows that the count began.
      running_->launch = std::make_unique<PatchedLaunch>(launch, running_->target.settings);
      return;
    }
  }

  void end(Sanitizer_StreamHandle stream) {
    if (list_.is_open()) {
      SANITIZER(sanitizerStreamSynchronize)(stream);
      list_ << std::chrono::nanoseconds(std::chrono::steady_clock::now() - begun_at_).count() << '\n';
    }
    if (!running_ || running_->thread != std::this_thread::get_id()) return;
    std::vector<InstructionCounts> instructions;
    KernelCounts counts = running_->launch->finish(instructions);
    counts.other_accesses = counts.other_accesses || has_textures_;
    // Only nvcc -G gives a module this section.
    counts.debug_build = cubins_[running_->module].find(".nv_debug_info_reg_sass") != std::string::npos;
    std::string bytes(reinterpret_cast<const char*>(&counts), sizeof counts);
    bytes.append(reinterpret_cast<const char*>(instructions.data()),
                 instructions.size() * sizeof(InstructionCounts));
    write("count", bytes);
    // A kernel that did not run whole has left a wrong result, which the program must not use.
    const Target& target = running_->target;
    const bool cut = target.settings.block_stride > 1 || counts.status == CountStatus::timed_out ||
                     counts.status == CountStatus::faulted;
    if (cut && target.ends_process_if_cut) std::raise(SIGKILL);
    running_.reset();
  }

  std::recursive_mutex mutex;

 private:
  struct Running {
    Target target;
    CUmodule module;
    std::thread::id thread;
    std::unique_ptr<PatchedLaunch> launch;
  };

  void write(const std::string& kind, const std::string& bytes) const {
    std::ofstream(folder_ + "/" + kind + "-" + std::to_string(running_->target.number), std::ios::binary)
        << bytes;
  }

  std::string folder_;
  std::vector<Target> targets_;
  std::unique_ptr<Running> running_;
  std::map<CUmodule, std::string> cubins_;
  bool has_textures_ = false;
  std::ofstream list_;
  std::chrono::steady_clock::time_point begun_at_;
};

/// It is never destroyed, since kernels may be launched as the program ends.
LaunchFollower& follower() {
  static auto* const one = new LaunchFollower;
  return *one;
}

/// The launches of a graph are left out, since their callbacks can neither patch nor wait.
constexpr std::array<std::pair<Sanitizer_CallbackDomain, Sanitizer_CallbackId>, 5> callbacks{
    {{SANITIZER_CB_DOMAIN_RESOURCE, SANITIZER_CBID_RESOURCE_MODULE_LOADED},
     {SANITIZER_CB_DOMAIN_LAUNCH, SANITIZER_CBID_LAUNCH_BEGIN},
     {SANITIZER_CB_DOMAIN_LAUNCH, SANITIZER_CBID_LAUNCH_END},
     {SANITIZER_CB_DOMAIN_DRIVER_API, SANITIZER_CBID_DRIVER_API_cuTexObjectCreate},
     {SANITIZER_CB_DOMAIN_DRIVER_API, SANITIZER_CBID_DRIVER_API_cuSurfObjectCreate}}};

void on_callback(void* /*unused*/, Sanitizer_CallbackDomain domain, Sanitizer_CallbackId id,
                 const void* data) {
  // The API also makes some that were not asked for.
  if (std::ranges::count(callbacks, std::pair(domain, id)) == 0) return;
  const std::scoped_lock lock(follower().mutex);
  if (domain == SANITIZER_CB_DOMAIN_RESOURCE)
    return follower().note_module(*static_cast<const Sanitizer_ResourceModuleData*>(data));
  if (domain == SANITIZER_CB_DOMAIN_DRIVER_API) return follower().note_texture();
  const auto& launch = *static_cast<const Sanitizer_LaunchData*>(data);
  id == SANITIZER_CBID_LAUNCH_BEGIN ? follower().begin(launch) : follower().end(launch.hStream);
}

[[gnu::constructor]] void subscribe() {
  const char* const folder = std::getenv(folder_variable);
  const char* const library = std::getenv(library_variable);
  if (folder == nullptr || library == nullptr) return;
  // NOLINTNEXTLINE(clang-analyzer-optin.taint.GenericTaint): photofinish itself set the variable
  sanitizer_library = dlopen(library, RTLD_LAZY);
  driver_library = dlopen("libcuda.so.1", RTLD_LAZY);
  if (sanitizer_library == nullptr) return;
  follower().follow_plan(folder);
  Sanitizer_SubscriberHandle subscriber = nullptr;
  if (const SanitizerResult error = SANITIZER(sanitizerSubscribe)(&subscriber, on_callback, nullptr)) {
    std::fprintf(stderr, "the Sanitizer API did not start, with error %d.\n", error);
    return;
  }
  for (const auto& [domain, id] : callbacks) SANITIZER(sanitizerEnableCallback)(1, subscriber, domain, id);
  std::ofstream(std::string(folder) + "/subscribed").flush();
}

}  // namespace

#define EXPORTED extern "C" [[gnu::visibility("default")]]

/// These two are for photofinish's own process, which counts one row after another. The list has a line for
/// each launch: its grid, its block, its symbol and its nanoseconds by the host's clock. Null ends it.
EXPORTED void photofinish_list_launches(const char* file) { follower().list_launches(file); }
EXPORTED void photofinish_follow_plan(const char* folder) { follower().follow_plan(folder); }

}  // namespace photofinish::explain::counter
