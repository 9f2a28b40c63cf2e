// The library that is preloaded into the program. It hands the Sanitizer API's callbacks to a LaunchFollower.

#include <array>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <mutex>
#include <string>

#include "app/explain/counter/gpu/launch_follower.hpp"

namespace photofinish::explain::counter {
namespace {

/// It is never destroyed, since kernels may be launched as the program ends.
LaunchFollower& follower() {
  static auto* const one = new LaunchFollower;
  return *one;
}

/// Null as the call is left. Else its arguments, in their order; `Arguments` may leave out the last ones.
template <class Arguments>
const Arguments* arguments_of(const void* data) {
  const auto& call = *static_cast<const Sanitizer_CallbackData*>(data);
  return call.callbackSite == SANITIZER_API_ENTER ? static_cast<const Arguments*>(call.functionParams)
                                                  : nullptr;
}

void on_call(const void* data) {
  struct Arguments {
    CUfunction function;
    Sides sides;
    unsigned shared_bytes;
    CUstream stream;
  };
  const auto* const given = arguments_of<Arguments>(data);
  if (given == nullptr) return follower().leave_call();
  follower().enter_call(given->function, given->sides, given->stream);
}

void on_extended_call(const void* data) {
  struct Arguments {
    const CUlaunchConfig* config;
    CUfunction function;
  };
  const auto* const given = arguments_of<Arguments>(data);
  if (given == nullptr || given->config == nullptr) return follower().leave_call();
  const CUlaunchConfig& config = *given->config;
  follower().enter_call(given->function,
                        {config.gridDimX, config.gridDimY, config.gridDimZ, config.blockDimX,
                         config.blockDimY, config.blockDimZ},
                        config.hStream);
}

void on_load(const void* data) {
  follower().note_module(*static_cast<const Sanitizer_ResourceModuleData*>(data));
}
void on_unload(const void* data) {
  follower().forget_module(static_cast<const Sanitizer_ResourceModuleData*>(data)->module);
}
void on_begin(const void* data) { follower().begin_launch(*static_cast<const Sanitizer_LaunchData*>(data)); }
void on_end(const void* data) {
  follower().end_launch(static_cast<const Sanitizer_LaunchData*>(data)->hStream);
}
void on_texture(const void* /*data*/) { follower().note_texture(); }

struct Callback {
  Sanitizer_CallbackDomain domain;
  Sanitizer_CallbackId id;
  void (*handle)(const void* data);
};

constexpr auto driver_call = SANITIZER_CB_DOMAIN_DRIVER_API;
constexpr std::array callbacks{
    Callback{SANITIZER_CB_DOMAIN_RESOURCE, SANITIZER_CBID_RESOURCE_MODULE_LOADED, on_load},
    Callback{SANITIZER_CB_DOMAIN_RESOURCE, SANITIZER_CBID_RESOURCE_MODULE_UNLOAD_STARTING, on_unload},
    Callback{SANITIZER_CB_DOMAIN_LAUNCH, SANITIZER_CBID_LAUNCH_BEGIN, on_begin},
    Callback{SANITIZER_CB_DOMAIN_LAUNCH, SANITIZER_CBID_LAUNCH_END, on_end},
    Callback{driver_call, SANITIZER_CBID_DRIVER_API_cuTexObjectCreate, on_texture},
    Callback{driver_call, SANITIZER_CBID_DRIVER_API_cuSurfObjectCreate, on_texture},
    Callback{driver_call, SANITIZER_CBID_DRIVER_API_cuLaunchKernel, on_call},
    Callback{driver_call, SANITIZER_CBID_DRIVER_API_cuLaunchKernel_ptsz, on_call},
    Callback{driver_call, SANITIZER_CBID_DRIVER_API_cuLaunchKernelEx, on_extended_call},
    Callback{driver_call, SANITIZER_CBID_DRIVER_API_cuLaunchKernelEx_ptsz, on_extended_call},
    Callback{driver_call, SANITIZER_CBID_DRIVER_API_cuLaunchCooperativeKernel, on_call},
    Callback{driver_call, SANITIZER_CBID_DRIVER_API_cuLaunchCooperativeKernel_ptsz, on_call}};

/// The API also makes callbacks that were not asked for.
void on_callback(void* /*unused*/, Sanitizer_CallbackDomain domain, Sanitizer_CallbackId id,
                 const void* data) {
  static std::recursive_mutex mutex;
  for (const Callback& callback : callbacks) {
    if (callback.domain != domain || callback.id != id) continue;
    const std::scoped_lock lock(mutex);
    callback.handle(data);
  }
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
    std::fprintf(stderr, "photofinish: the Sanitizer API did not start, with error %d\n", error);
    return;
  }
  for (const Callback& each : callbacks)
    SANITIZER(sanitizerEnableCallback)(1, subscriber, each.domain, each.id);
  std::ofstream(std::string(folder) + "/subscribed").flush();
}

}  // namespace

#define EXPORTED extern "C" [[gnu::visibility("default")]]

/// These two are for photofinish's own process, which counts one row after another. The list has a line for
/// each launch: its grid, its block, its symbol and its nanoseconds by the host's clock. Null ends it.
EXPORTED void photofinish_list_launches(const char* file) { follower().list_launches(file); }
EXPORTED void photofinish_follow_plan(const char* folder) { follower().follow_plan(folder); }

}  // namespace photofinish::explain::counter
