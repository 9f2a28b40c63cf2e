#include "app/user/kernels/watch_main.hpp"

#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <nlohmann/json.hpp>

#include "app/machine/card.hpp"
#include "app/support/interrupt.hpp"
#include "app/support/mangling.hpp"
#include "app/support/process.hpp"
#include "app/support/text.hpp"
#include "app/user/compiler.hpp"
#include "app/user/confinement.hpp"

namespace photofinish::user {
namespace {

using Json = nlohmann::json;

constexpr long longest_run_ms = 5000;
constexpr long after_a_launch_ms = 300;  // The first may be only a warm-up.
constexpr std::string_view started = "started";

/// Kills the process after `ms`.
void end_after(long ms) {
  const itimerval timer{{}, {ms / 1000, ms % 1000 * 1000}};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

/// What the child's hook needs.
struct Watch {
  Json request;
  std::FILE* report = nullptr;
  double most_threads = 0;
};

Watch& the_watch() {
  static Watch watch;
  return watch;
}

/// Reports each launch of the kernel that is larger than those before, as a line of JSON.
void on_launch(const char* symbol, void** arguments, const int* shape) {
  Watch& watch = the_watch();
  const Json& widths = watch.request.at("widths");
  const Declaration kernel = declaration_of(symbol);
  if (kernel.name != watch.request.at("kernel").get<std::string>() ||
      (is_mangled(symbol) && kernel.parameters.size() != widths.size()))
    return;
  const double threads = 1.0 * shape[0] * shape[1] * shape[2] * shape[3] * shape[4] * shape[5];
  if (threads <= watch.most_threads) return;
  if (std::exchange(watch.most_threads, threads) == 0) end_after(after_a_launch_ms);
  Json values = Json::array();
  for (std::size_t i = 0; i < widths.size(); ++i) {
    std::int64_t value = 0;
    std::memcpy(&value, arguments[i], widths[i].get<std::size_t>());
    values.push_back(value);
  }
  fmt::print(watch.report, "{}\n", Json{std::vector(shape, shape + 7), values}.dump());
  std::fflush(watch.report);
}

}  // namespace

WatchedMain watch_main(const RunErrand& run_errand, const std::filesystem::path& program,
                       const std::filesystem::path& file, const Declaration& kernel) {
  std::vector<int> widths(kernel.parameters.size());
  std::ranges::transform(kernel.parameters, widths.begin(), &Parameter::whole_bytes);
  const Json answer =
      run_errand(Errand::watch_main, {{"program", program.string()},
                                      {"folder", std::filesystem::absolute(file).parent_path().string()},
                                      {"kernel", kernel.name},
                                      {"widths", widths}});
  require_success(answer);
  const std::vector<std::string> lines = lines_of(answer.at("report").get<std::string>());
  if (lines.empty() || lines.front() != started) return {};
  try {
    const Json last = Json::parse(lines.back());
    const auto shape = last.at(0).get<std::array<int, 7>>();
    OwnLaunch launch{
        LaunchSource::main, {shape[3], shape[4], shape[5]}, Dim3{shape[0], shape[1], shape[2]}, shape[6]};
    for (std::size_t i = 0; i < widths.size(); ++i)
      launch.arguments.push_back(widths[i] > 0 ? std::optional(last.at(1).at(i).get<std::int64_t>())
                                               : std::nullopt);
    return {true, launch};
  } catch (const Json::exception&) {
    return {true};
  }
}

Json run_main_watcher(const std::vector<std::string>& child,
                      const std::map<std::string, std::string>& settings) {
  constexpr double with_start_up_s = 60;
  return {{"report", run_process(child, with_start_up_s, settings).out}};
}

void run_main(const Json& request, bool confined) {
  gpu::settle();  // Starts the driver, which is no part of the program's few seconds.
  const int report = dup(STDOUT_FILENO);
  if (report < 0 || !confined || !forbid_connections()) return;
  Watch& watch = the_watch();
  watch = {request, fdopen(report, "w")};
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  if (watch.report == nullptr || std::freopen("/dev/null", "w", stdout) == nullptr ||
      std::freopen("/dev/null", "w", stderr) == nullptr)
    return;
  fmt::print(watch.report, "{}\n", started);
  std::fflush(watch.report);

  SignalHandlers::put_back();
  end_after(longest_run_ms);
  std::filesystem::current_path(request.at("folder").get<std::string>());
  const std::string program = request.at("program");
  *static_cast<decltype(&on_launch)*>(symbol_in(program, "photofinish_on_launch", true)) = on_launch;
  std::string name = "program";
  std::array<char*, 2> arguments{name.data(), nullptr};
  reinterpret_cast<int (*)(int, char**)>(symbol_in(program, "main", true))(1, arguments.data());
}

}  // namespace photofinish::user
