#include "app/check/read_trace.hpp"

#include <bit>
#include <fstream>
#include <sstream>
#include <unordered_map>

#include "app/check/event.hpp"
#include "app/check/library_start.hpp"
#include "app/check/sites.hpp"
#include "app/check/spans.hpp"
#include "app/check/words.hpp"
#include "app/support/files.hpp"
#include "app/support/text.hpp"
#include "photofinish/errors.hpp"

namespace photofinish::check {
namespace {

constexpr std::size_t largest_source_bytes = 10'000'000;

Role role_of(std::string_view name) {
  if (has_any(name, {"LastError"})) return Role::last_error;
  if (has_any(name, {"Launch", "Memset"})) return Role::launch;
  if (has_any(name, {"Memcpy"})) return Role::copy;
  if (has_any(name, {"Synchronize", "EventQuery", "StreamQuery"})) return Role::wait;
  if (has_any(name, {"alloc", "Alloc", "Free", "HostRegister", "HostUnregister"})) return Role::allocation;
  if (has_any(name, {"cuInit", "CtxCreate", "CtxRetain", "Module", "Library", "cuLink", "GetFunction"}))
    return Role::startup;
  return Role::other;
}

/// Calls `visit(event, text)` for each. Only an event of the kind `text` has one.
void for_each_event(const std::filesystem::path& file, const auto& visit) {
  std::ifstream stream(file, std::ios::binary);
  std::string text;
  for (Event event; stream.read(reinterpret_cast<char*>(&event), sizeof event);) {
    if (event.kind == Event::Kind::text && event.first < largest_source_bytes) {
      text.resize(events_for_text(event.first) * sizeof event);
      stream.read(text.data(), std::ssize(text));
      text.resize(std::min(event.first, text.find('\0')));
    }
    visit(event, text);
  }
}

class TraceReader {
 public:
  TraceReader(std::int64_t origin_ns, Symbols& symbols) : origin_ns_(origin_ns), symbols_(symbols) {}

  Trace read(const std::filesystem::path& file) {
    // One thread may use a text before another has written it.
    for_each_event(file, [&](const Event& event, const std::string& text) {
      if (event.kind == Event::Kind::text) texts_[event.text] = text;
    });
    for_each_event(file, [&](const Event& event, const std::string&) { add(event); });
    std::ranges::sort(trace_.calls, {}, start_of);
    join_work_to_calls();
    add_libraries();
    add_startup();
    trace_.watching = merged(std::move(trace_.watching));
    return std::move(trace_);
  }

 private:
  struct Launch {
    std::uint32_t correlation;
    std::uint32_t thread;
    Span span;
    bool of_graph;
  };

  [[nodiscard]] Span span_of(const Event& event) const {
    return {event.start_ns - origin_ns_, std::max(event.start_ns, event.end_ns) - origin_ns_};
  }

  std::uint32_t name_of(std::uint32_t text) {
    const auto [known, is_new] = names_.try_emplace(text, trace_.names.size());
    if (is_new)
      roles_.push_back(
          role_of(trace_.names.emplace_back(function_name(trace_.symbols.emplace_back(texts_[text])))));
    return known->second;
  }

  std::uint32_t site_of(std::uint32_t text, const std::string& kernel = "") {
    const auto [known, is_new] = sites_.try_emplace(text, trace_.sites.size());
    if (!is_new) return known->second;
    const std::optional<Script> script = script_of(texts_[text]);
    if (script && (script->library != "python" || trace_.library.empty())) trace_.library = script->library;
    for (const Frame& frame : trace_.sites.emplace_back(read_site(texts_[text], symbols_, kernel)).frames)
      read_source(frame.file, script);
    return known->second;
  }

  void read_source(const std::string& file, const std::optional<Script>& script) {
    std::error_code ignored;
    if (trace_.sources.contains(file) || !std::filesystem::is_regular_file(file, ignored)) return;
    try {
      const std::string text = read_file(file, largest_source_bytes);
      trace_.sources[file] = script ? parse_python(text, file, script->interpreter) : parse_cpp(text);
    } catch (const UsageError&) {
      return;  // The readings are then paired without it.
    }
  }

  void add_reading(const Event& event) {
    const std::uint32_t site = site_of(event.text);
    if (trace_.sites[site].frames.empty()) return;
    const bool cpu_time = event.status == CLOCK_PROCESS_CPUTIME_ID || event.status == CLOCK_THREAD_CPUTIME_ID;
    last_reading_[event.thread] = trace_.readings.size();
    trace_.readings.push_back(
        {span_of(event), static_cast<std::int64_t>(event.first), site, event.thread, cpu_time});
  }

  void add_call(const Event& event) {
    const std::uint32_t name = name_of(event.text);
    const Role role = roles_[name];
    if (role == Role::launch || role == Role::copy)
      launches_.push_back(
          {event.correlation, event.thread, span_of(event), has_any(trace_.names[name], {"GraphLaunch"})});
    if (event.status == 0 && has_any(trace_.names[name], {"LaunchKernel", "GraphLaunch"}))
      has_launched_ = true;
    if (role == Role::startup) trace_.startup.push_back(span_of(event));
    if (has_any(trace_.names[name], {"CtxCreate", "CtxRetain"}) && !context_at_)
      context_at_ = span_of(event).end;
    if (event.kind == Event::Kind::call)
      trace_.calls.push_back({span_of(event), name, event.thread, event.status, role});
  }

  void add_elapsed(const Event& event) {
    constexpr int not_ready = 600;
    if (!marks_.contains(event.first) || !marks_.contains(event.second)) return;
    if (event.status != 0 && event.status != not_ready) return;
    const Elapsed asked{marks_[event.first], marks_[event.second],
                        event.status == 0 ? std::optional(event.end_ns) : std::nullopt, site_of(event.text)};
    // To ask again is to poll.
    if (!trace_.elapsed.empty() && trace_.elapsed.back().start.at == asked.start.at &&
        trace_.elapsed.back().stop.at == asked.stop.at)
      trace_.elapsed.pop_back();
    trace_.elapsed.push_back(asked);
  }

  void add_failure(const Event& event) {
    std::istringstream words(texts_[static_cast<std::uint32_t>(event.first)]);
    std::array<std::uint64_t, 6> sides{};
    for (std::uint64_t& side : sides) words >> side;
    std::string kernel;
    words >> kernel;
    kernel = function_name(kernel);
    const auto call =
        std::ranges::find(trace_.calls.rbegin(), trace_.calls.rend(), event.thread, &Call::thread);
    trace_.failed_launches.push_back(
        {span_of(event).start, site_of(event.text, kernel), event.thread, event.status, kernel,
         sides[0] * sides[1] * sides[2], sides[3] * sides[4] * sides[5],
         call != trace_.calls.rend() && !has_any(trace_.names[call->name], {"cuda"})});
  }

  void add_work(const Event& event) {
    if (event.start_ns == 0 || event.end_ns == 0) {
      trace_.lost_work = true;
      return;
    }
    // Until it is joined to its call, `thread` holds the correlation.
    Work work{span_of(event),    span_of(event).start,
              event.first,       0,
              event.correlation, static_cast<std::uint32_t>(event.second),
              WorkKind::fill,    (event.status & pageable_end) != 0};
    if (event.kind == Event::Kind::kernel) {
      work.kind = WorkKind::kernel;
      work.name = name_of(event.text);
      const auto launch = std::bit_cast<PackedLaunch>(std::array{event.first, event.second});
      work.stream = launch.stream;
      work.grid = {launch.grid_x, launch.grid_y, launch.grid_z};
      work.block = {launch.block_x, launch.block_y, launch.block_z};
      work.size = std::uint64_t{launch.grid_x} * launch.grid_y * launch.grid_z * launch.block_x *
                  launch.block_y * launch.block_z;
    } else if (event.kind == Event::Kind::copy) {
      work.kind = (event.status & from_host) != 0 ? WorkKind::upload : WorkKind::device_copy;
      if ((event.status & to_host) != 0) work.kind = WorkKind::download;
    }
    trace_.work.push_back(work);
  }

  void add(const Event& event) {
    using enum Event::Kind;
    switch (event.kind) {
      case reading:
        return add_reading(event);
      case output:
        if (driver_at_ && !context_at_) return;  // It is CUDA's own, as it starts.
        if (const auto last = last_reading_.extract(event.thread))
          trace_.readings[last.mapped()].output_at = span_of(event).start;
        return;
      case driver:
        driver_at_ = driver_at_.value_or(span_of(event).start);
        return;
      case call:
      case inner_call:
        return add_call(event);
      case mark:
        marks_[event.first] = {span_of(event).start, site_of(event.text), event.thread,
                               static_cast<std::uint32_t>(event.second)};
        return;
      case elapsed:
        return add_elapsed(event);
      case failure:
        return add_failure(event);
      case kernel:
      case copy:
      case fill:
        return add_work(event);
      case loading:
        return trace_.startup.push_back(span_of(event));
      case compiling:
        return compiling_.push_back(span_of(event));
      case first_launch:
        launchers_[name_of(static_cast<std::uint32_t>(event.first))] = event.text;
        return;
      case script_thread:
        trace_.script_threads.insert(event.thread);
        return;
      case watching:
        return trace_.watching.push_back(span_of(event));
      case fetched:
        fetched_at_ = span_of(event).start;
        return;
      case fact:
        (texts_[event.text] == debug_code_fact ? trace_.debug_code : trace_.launch_blocking) = true;
        return;
      case not_watched:
        trace_.not_watched = texts_[event.text];
        return;
      case full:
        trace_.full_at = span_of(event).start;
        return;
      default:
        return;
    }
  }

  void join_work_to_calls() {
    std::ranges::stable_sort(launches_, {}, &Launch::correlation);
    std::vector<bool> has_run(trace_.names.size());
    std::ranges::stable_sort(trace_.work, {}, &Work::thread);
    for (Work& work : trace_.work) {
      const auto launch = std::ranges::lower_bound(launches_, work.thread, {}, &Launch::correlation);
      const bool found = launch != launches_.end() && launch->correlation == work.thread;
      work.thread = found ? launch->thread : 0;
      if (!found) continue;
      work.launched_at = launch->span.start;
      work.in_graph = launch->of_graph;
      // A kernel's first launch loads it.
      if (work.kind == WorkKind::kernel && !has_run[work.name])
        trace_.startup.push_back(
            {launch->span.start, std::clamp(work.span.start, launch->span.start, launch->span.end)});
      if (work.kind == WorkKind::kernel) has_run[work.name] = true;
    }
    if (!launches_.empty() && launches_.back().span.start > fetched_at_) trace_.lost_work = true;
    if (has_launched_ && std::ranges::count(trace_.work, WorkKind::kernel, &Work::kind) == 0)
      trace_.lost_work = true;
    std::ranges::stable_sort(trace_.work, {}, &Work::launched_at);
  }

  /// A library also launches the kernels that a script writes out, and the script then has their names.
  void add_libraries() {
    for (const auto& [name, site] : launchers_) {
      const std::string& kernel = trace_.names[name];
      std::string library = library_that_launched(texts_[site]);
      // These two are headers, and so are part of the program.
      if (library.empty() && (kernel.starts_with("cub::") || kernel.starts_with("thrust::")))
        library = "Thrust/CUB";
      if (!library.empty() && !is_in_source(kernel.substr(0, kernel.find('<'))))
        trace_.libraries[name] = library;
    }
  }

  [[nodiscard]] bool is_in_source(const std::string& kernel) const {
    return std::ranges::any_of(trace_.sources, [&](const auto& source) {
      return std::ranges::any_of(source.second.lines,
                                 [&](const std::string& line) { return has_any(line, {kernel}); });
    });
  }

  void add_startup() {
    std::vector<Time> loads(trace_.startup.size());
    std::ranges::transform(trace_.startup, loads.begin(), &Span::start);
    std::ranges::sort(loads);
    std::ranges::copy(library_starts(trace_, loads), std::back_inserter(trace_.startup));
    compiling_ = merged(std::move(compiling_));
    for (Work& work : trace_.work)
      work.tunes = !touching(compiling_, {work.launched_at, work.launched_at + 1}).empty();
    trace_.startup.insert(trace_.startup.end(), compiling_.begin(), compiling_.end());
    if (driver_at_ && context_at_) trace_.startup.push_back({*driver_at_, *context_at_});
    trace_.startup = merged(std::move(trace_.startup));
  }

  std::int64_t origin_ns_;
  Symbols& symbols_;
  Trace trace_;
  std::unordered_map<std::uint32_t, std::string> texts_;
  std::unordered_map<std::uint32_t, std::uint32_t> names_, sites_;
  std::vector<Role> roles_;  ///< By name.
  std::unordered_map<std::uint32_t, std::size_t> last_reading_;
  std::unordered_map<std::uint64_t, Mark> marks_;
  std::vector<Launch> launches_;
  std::map<std::uint32_t, std::uint32_t> launchers_;  ///< The site of each kernel's first launch, by name.
  std::vector<Span> compiling_;
  bool has_launched_ = false;
  Time fetched_at_ = 0;
  std::optional<Time> driver_at_, context_at_;
};

}  // namespace

Trace read_trace(const std::filesystem::path& file, std::int64_t origin_ns, Symbols& symbols) {
  return TraceReader(origin_ns, symbols).read(file);
}

}  // namespace photofinish::check
