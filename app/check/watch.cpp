#include "app/check/watch.hpp"

#include <fmt/format.h>

#include "app/check/event.hpp"
#include "app/check/foreground.hpp"
#include "app/check/read_trace.hpp"
#include "app/support/clock.hpp"
#include "app/support/embedded.hpp"
#include "app/support/environment.hpp"
#include "app/support/files.hpp"
#include "app/support/process.hpp"
#include "app/support/temporary.hpp"

namespace photofinish::check {

std::string_view recorder_library();  // CMake builds it into the program.

namespace fs = std::filesystem;

WatchedRun watch(const std::vector<std::string>& command, const fs::path& cupti) {
  const TemporaryFolder temporary;
  const fs::path& folder = temporary.path();
  const fs::path recorder = folder / "recorder.so";
  std::map<std::string, std::string> settings = preloading(recorder);
  settings.insert({put_first("PYTHONPATH", folder),
                   {"CUDA_INJECTION64_PATH", recorder},
                   {folder_variable, folder},
                   {cupti_variable, cupti}});
  write_file(recorder, recorder_library());
  write_file(folder / "sitecustomize.py", embedded_files().at("data/sitecustomize.py"));

  const auto origin_ns = static_cast<std::int64_t>(wall_ns());
  const auto [status, interruption] = run_in_foreground(command, environment_with(settings));
  WatchedRun run{command, status, interruption, static_cast<std::int64_t>(wall_ns()) - origin_ns};
  Symbols symbols;
  for (const fs::directory_entry& file : fs::directory_iterator(folder)) {
    if (file.path().filename().string().starts_with("trace-"))
      run.processes.push_back(read_trace(file, origin_ns, symbols));
  }
  return run;
}

}  // namespace photofinish::check
