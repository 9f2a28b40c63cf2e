// The program's calls of CUDA's runtime and driver.
#include <elf.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>

#include "app/check/recorder/gpu/cupti.hpp"
#include "app/check/words.hpp"

namespace photofinish::check::recorder {
namespace {

constexpr std::int64_t long_call_ns = 10'000;

/// What a function's name says, worked out once.
struct Function {
  bool always_noted;  ///< Others are logged only if they fail or are slow.
  bool returns_status;
  bool records_event;
  bool per_thread;  ///< Uses per-thread default streams.
  bool reads_events;
  bool launches_kernel;
  std::uint32_t name;
};

constexpr CUpti_CallbackId most_functions = 2000;
std::array<std::array<Function, most_functions>, 2> functions;

Function& function_at(CUpti_CallbackDomain domain, CUpti_CallbackId id) {
  return functions[domain == CUPTI_CB_DOMAIN_DRIVER_API ? 1 : 0][id];
}

Function function_named(std::string_view name) {
  return {has_any(name, {"Launch", "Memcpy", "Memset", "Synchronize", "Query", "alloc", "Alloc", "Free"}),
          !has_any(name, {"GetError", "ChannelDesc"}),
          has_any(name, {"EventRecord"}) && !has_any(name, {"Node"}),
          has_any(name, {"_ptsz"}),
          has_any(name, {"EventElapsedTime"}),
          has_any(name, {"LaunchKernel", "LaunchCooperativeKernel"}),
          0};
}

/// These come with every launch, and are not worth their cost.
bool is_never_noted(std::string_view name) {
  return has_any(name, {"CallConfiguration", "cuCtxGet", "cudaGetDevice_", "Captur", "GetName", "GetKernel",
                        "GetProcAddress"});
}

/// The runtime's functions and the driver's begin with the same parameters.
template <class Parameters>
Parameters parameters_of(const CUpti_CallbackData& call) {
  Parameters parameters{};
  std::memcpy(&parameters, call.functionParams, sizeof parameters);
  return parameters;
}

std::uint32_t site_here(std::string_view timer) {
  return is_python() ? take_python_site(cuda_events) : log_site(timer);
}

void note_mark(const CUpti_CallbackData& call, bool per_thread) {
  struct Parameters {
    std::uint64_t event;
    CUstream stream;
  };
  auto [event, stream] = parameters_of<Parameters>(call);
  std::uint32_t stream_number = 0;
  CUPTI(cuptiGetStreamIdEx)(call.context, stream, per_thread ? 1 : 0, &stream_number);
  const std::uint32_t site = site_here("CUDA events");
  log_event({.kind = Event::Kind::mark,
             .text = site,
             .start_ns = now_ns(),
             .first = event,
             .second = stream_number});
}

void note_elapsed(const CUpti_CallbackData& call, std::uint16_t status) {
  struct Parameters {
    const float* ms;
    std::uint64_t start, stop;
  };
  const auto [ms, start, stop] = parameters_of<Parameters>(call);
  log_event({.kind = Event::Kind::elapsed,
             .status = status,
             .text = site_here("CUDA events"),
             .start_ns = now_ns(),
             .end_ns = status == 0 ? static_cast<std::int64_t>(*ms * 1e6) : 0,
             .first = start,
             .second = stop});
}

void note_failure(const CUpti_CallbackData& call, std::string_view name, Event event) {
  struct Shape {
    unsigned grid_x, grid_y, grid_z, block_x, block_y, block_z;
  };
  struct Parameters {
    const Shape* first;  // The kernel, or the configuration of an extended launch.
    Shape shape;
  };
  const auto [first, given] = parameters_of<Parameters>(call);
  const Shape shape = has_any(name, {"KernelEx"}) && first != nullptr ? *first : given;
  std::array<char, 1000> text{};
  std::snprintf(text.data(), text.size(), "%u %u %u %u %u %u %s", shape.grid_x, shape.grid_y, shape.grid_z,
                shape.block_x, shape.block_y, shape.block_z,
                call.symbolName != nullptr ? call.symbolName : "");
  event.kind = Event::Kind::failure;
  event.first = log_text(text.data());
  event.text = site_here("");
  log_event(event);
}

/// The launch site tells library kernels from the program's own.
void note_launcher(const char* kernel) {
  if (kernel == nullptr || !is_first(kernel)) return;
  const std::int64_t start_ns = now_ns();
  log_event({.kind = Event::Kind::first_launch, .text = log_site(""), .first = log_text(kernel)});
  log_event({.kind = Event::Kind::watching, .start_ns = start_ns, .end_ns = now_ns()});
}

void note_call(const CUpti_CallbackData& call, Function& function) {
  [[gnu::tls_model("initial-exec")]] static thread_local std::uint32_t outer_correlation = 0;
  if (call.callbackSite == CUPTI_API_ENTER) {
    if (this_thread.cuda_calls++ == 0) {
      outer_correlation = call.correlationId;
      if (function.records_event) note_mark(call, function.per_thread);
      if (function.launches_kernel) note_launcher(call.symbolName);
    }
    *call.correlationData = now_ns();
    return;
  }
  if (this_thread.cuda_calls == 0) return;  // It began before the recorder was there.
  const bool outer = this_thread.cuda_calls == 1;
  Event event{.kind = outer ? Event::Kind::call : Event::Kind::inner_call,
              .correlation = call.correlationId,
              .start_ns = static_cast<std::int64_t>(*call.correlationData),
              .end_ns = now_ns()};
  if (function.returns_status)
    event.status = static_cast<std::uint16_t>(*static_cast<const int*>(call.functionReturnValue));
  const bool polls = event.status == CUDA_ERROR_NOT_READY;
  if (event.end_ns - event.start_ns > long_call_ns ||
      ((outer || call.correlationId != outer_correlation) && !polls &&
       (event.status != 0 || function.always_noted))) {
    if (function.name == 0) function.name = log_text(call.functionName);
    event.text = function.name;
    log_event(event);
  }
  if (outer && function.reads_events) note_elapsed(call, event.status);
  if (outer && event.status != 0 && function.launches_kernel) note_failure(call, call.functionName, event);
  --this_thread.cuda_calls;
}

/// Only nvcc -G gives a module this section.
void note_module(const CUpti_ModuleResourceData& module) {
  Elf64_Ehdr file{};
  Elf64_Shdr names{};
  const std::string_view bytes(module.pCubin, module.cubinSize);
  const auto part = [&](std::size_t offset, std::size_t size) {
    return offset < bytes.size() ? std::string_view(&bytes[offset], std::min(size, bytes.size() - offset))
                                 : "";
  };
  std::ranges::copy(part(0, sizeof file), reinterpret_cast<char*>(&file));
  std::ranges::copy(part(file.e_shoff + file.e_shstrndx * sizeof names, sizeof names),
                    reinterpret_cast<char*>(&names));
  if (has_any(part(names.sh_offset, names.sh_size), {".nv_debug_info_reg_sass"}))
    log_event({.kind = Event::Kind::fact, .text = log_text(debug_code_fact)});
}

void on_callback(void* /*unused*/, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
  if (this_thread.muted) return;
  if (domain != CUPTI_CB_DOMAIN_RESOURCE)
    return note_call(*static_cast<const CUpti_CallbackData*>(data), function_at(domain, id));
  const auto& resource = *static_cast<const CUpti_ResourceData*>(data);
  if (id == CUPTI_CBID_RESOURCE_MODULE_LOADED)
    return note_module(*static_cast<const CUpti_ModuleResourceData*>(resource.resourceDescriptor));
  note_context(resource.context, id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED);
}

}  // namespace

CUptiResult watch_calls() {
  CUpti_SubscriberHandle subscriber = nullptr;
  CUptiResult status = CUPTI(cuptiSubscribe)(&subscriber, on_callback, nullptr);
  for (const CUpti_CallbackId id :
       {CUPTI_CBID_RESOURCE_CONTEXT_CREATED, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING,
        CUPTI_CBID_RESOURCE_MODULE_LOADED}) {
    if (status == CUPTI_SUCCESS)
      status = CUPTI(cuptiEnableCallback)(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, id);
  }
  // Each version has more functions, so their numbers are tried in turn.
  for (const CUpti_CallbackDomain domain : {CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_CB_DOMAIN_DRIVER_API}) {
    for (CUpti_CallbackId id = 1; id < most_functions && status == CUPTI_SUCCESS; ++id) {
      const char* name = nullptr;
      if (CUPTI(cuptiGetCallbackName)(domain, id, &name) != CUPTI_SUCCESS || is_never_noted(name)) continue;
      function_at(domain, id) = function_named(name);
      CUPTI(cuptiEnableCallback)(1, subscriber, domain, id);
    }
  }
  return status;
}

}  // namespace photofinish::check::recorder
