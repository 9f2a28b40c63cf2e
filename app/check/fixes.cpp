#include "app/check/fixes.hpp"

#include <fmt/format.h>

namespace photofinish::check {
namespace {

struct Dialect {
  const char* wait;
  const char* pin = "a pinned allocator";
  const char* wait_for_event = "stop.synchronize()";
  const char* record_in_stream = "event.record(stream)";
  const char* wall_clock = "time.perf_counter()";
  const char* check_launch = "Stop at the error, and report no time for it";
};

const Dialect& dialect_of(const std::string& library) {
  static const std::map<std::string, Dialect> dialects{
      {"",
       {"cudaDeviceSynchronize()", "cudaMallocHost()", "cudaEventSynchronize(stop)",
        "cudaEventRecord(event, stream)", "std::chrono::steady_clock",
        "Check cudaGetLastError() after the launch, and the status of the wait"}},
      {"torch", {"torch.cuda.synchronize()", "tensor.pin_memory()"}},
      {"cupy", {"cupy.cuda.Device().synchronize()", "cupyx.empty_pinned()"}},
      {"jax", {"jax.block_until_ready(result)"}},
      {"numba", {"numba.cuda.synchronize()", "numba.cuda.pinned_array()"}},
      {"python", {"your library's synchronize()"}}};
  return dialects.at(dialects.contains(library) ? library : "python");
}

std::string line_of(const Frame& frame) {
  return frame.line > 0 ? fmt::format("line {}", frame.line) : frame.place;
}

}  // namespace

std::string fix_for(std::string_view pitfall, const Trace& trace, const Site& site, const Frame& start,
                    const Frame& stop) {
  const Dialect& dialect = dialect_of(trace.library);
  const std::string before_stop =
      site.by_benchmark ? "at the end of what " + site.timer + " runs" : "before " + line_of(stop);
  const bool events = site.timer == "CUDA events";
  const std::map<std::string_view, std::string> fixes{
      {"no-sync", events ? fmt::format("Call {} before asking for the time", dialect.wait_for_event)
                         : fmt::format("Call {} {}", dialect.wait, before_stop)},
      {"sync-before-launch", fmt::format("Wait after the launch: call {} {}", dialect.wait, before_stop)},
      {"wrong-stream",
       events ? fmt::format("Record both events in the stream of the work, with {}", dialect.record_in_stream)
              : fmt::format("Wait for the stream of the work, or call {} {}", dialect.wait, before_stop)},
      {"cold-start", fmt::format("Run the same work once before {}, and wait for it with {}", line_of(start),
                                 dialect.wait)},
      {"memcpy-as-sync", fmt::format("Call {} before {}", dialect.wait, line_of(start))},
      {"cpu-clock", fmt::format("Use {}", dialect.wall_clock)},
      {"failed-launch", dialect.check_launch},
      {"launch-overhead", "Give each launch more work, or replay the launches as a CUDA graph"},
      {"pageable-memory",
       fmt::format("Take the host's buffers from {}, which the GPU reaches directly", dialect.pin)},
      {"ignored-transfers",
       "Before you compare with a CPU, time the copies too, unless the data stays on the card"},
      {"launch-blocking", "Unset CUDA_LAUNCH_BLOCKING before you measure"},
      {"debug-build", "Build without -G; -g and -lineinfo cost no speed"}};
  return fixes.at(pitfall) + ".";
}

}  // namespace photofinish::check
