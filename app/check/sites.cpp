#include "app/check/sites.hpp"

#include <algorithm>
#include <ranges>

#include "app/check/words.hpp"
#include "app/support/text.hpp"

namespace photofinish::check {
namespace {

struct Caller {
  Frame frame;
  bool own = false;
};

bool is_library(const std::string& module) {
  const std::string name = module.substr(module.rfind('/') + 1);
  return name.find(".so") != std::string::npos &&
         (module.starts_with("/lib") || module.starts_with("/usr/") || module.starts_with("/opt/") ||
          has_any(module, {"-packages/"}) ||
          has_any(name, {"recorder.so", "libstdc++", "libc++", "libgomp", "libomp", "libtbb", "libopencv",
                         "libmpi", "libcuda", "libcupti", "libcublas", "libcudnn", "libcufft", "libnv",
                         "libtorch", "libc10"}));
}

bool is_own(const Frame& frame) {
  return !has_any(frame.file, {"/usr/include/", "/include/c++/"}) && !frame.function.starts_with("std::") &&
         frame.function != "_start" && !has_any(frame.function, {"libcudart_static", "cudart::"});
}

/// Whether a library's function is a timer, and not merely a user of one.
bool tells_time(const Frame& frame) {
  const std::string name = lower_case(frame.function);
  return name == "now" || name.ends_with("::now") ||
         has_any(name, {"wtime", "tickcount", "gettime", "getticks", "system_clock_"});
}

std::vector<Caller> callers_in(std::span<const std::string> lines, Symbols& symbols) {
  std::vector<Caller> callers;
  for (const std::string& line : lines) {
    const std::vector<std::string> fields = split(line, "\t");
    if (fields.size() != 2 || fields[0].ends_with("/recorder.so")) continue;
    for (const Frame& frame : symbols.frames_at(fields[0], std::strtoull(fields[1].c_str(), nullptr, 16)))
      callers.push_back({frame, !is_library(fields[0]) && is_own(frame)});
  }
  return callers;
}

/// Leaves out CUDA's own functions, which may be part of the program, and the stub that stands for a kernel.
/// Returns the one that the program called.
std::string drop_cuda(std::vector<Caller>& callers, const std::string& kernel) {
  const auto last = std::ranges::find_if(callers | std::views::reverse, [&](const Caller& caller) {
    const std::string& name = caller.frame.function;
    return has_any(name, {"cudaEvent", "cuEvent", "cudaLaunch", "cuLaunch", "device_stub"}) ||
           (!name.empty() && name == kernel);
  });
  std::string outermost = last.base() != callers.begin() ? last->frame.function : "";
  callers.erase(callers.begin(), last.base());
  return outermost.ends_with("_v2") ? outermost.substr(0, outermost.size() - 3) : outermost;
}

/// The fields of a Python site's first line.
enum HeadField : std::uint8_t { timer_field, library_field, called_field, reader_field, interpreter_field };

Site python_site(std::span<const std::string> lines) {
  const std::vector<std::string> head = split(lines.front(), "\t");
  Site site{head[timer_field], {}, head[called_field], head[reader_field] == "benchmark"};
  for (const std::string& line : lines.subspan(1)) {
    const std::vector<std::string> fields = split(line, "\t");
    if (fields.size() != 3) continue;
    site.frames.push_back({fields[2], fields[0], parse_number<int>(fields[1]).value_or(0),
                           fields[0].substr(fields[0].rfind('/') + 1) + ":" + fields[1]});
  }
  return site;
}

}  // namespace

Site read_site(std::string_view text, Symbols& symbols, const std::string& kernel) {
  const std::vector<std::string> lines = lines_of(text);
  if (lines.empty()) return {};
  if (script_of(text)) return python_site(lines);

  Site site{lines.front()};
  std::vector<Caller> callers = callers_in(std::span(lines).subspan(1), symbols);
  site.called = drop_cuda(callers, kernel);
  if (site.called.empty()) site.called = site.timer;
  const auto first_own = std::ranges::find(callers, true, &Caller::own);
  if (!site.timer.empty() && first_own != callers.begin()) {
    const Frame& called = (first_own - 1)->frame;
    if (!tells_time(called)) return {};
    site.called = called.function;
    site.timer =
        has_any(called.function, {"chrono"}) || called.function == "now" ? "std::chrono" : called.function;
  }
  for (const auto& [frame, own] : callers) {
    if (own) site.frames.push_back(frame);
  }
  return site;
}

std::optional<Script> script_of(std::string_view text) {
  const std::vector<std::string> head = split(text.substr(0, text.find('\n')), "\t");
  if (head.size() <= interpreter_field) return std::nullopt;
  return Script{head[library_field], head[interpreter_field]};
}

std::string library_that_launched(std::string_view text) {
  for (const std::string& line : lines_of(text)) {
    const std::string module = line.substr(0, line.find('\t'));
    const std::string name = module.substr(module.rfind('/') + 1);
    if (name.empty() || has_any(name, {"recorder.so", "libcupti", "libcuda.so", "libcudart"})) continue;
    if (!is_library(module)) return "";
    const std::size_t packages = module.find("-packages/");
    if (name.starts_with("lib") || packages == std::string::npos) return name.substr(0, name.find('.'));
    return split(module.substr(packages), "/").at(1);
  }
  return "";
}

}  // namespace photofinish::check
