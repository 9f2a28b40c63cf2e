#include "app/machine/host.hpp"

#include <fmt/format.h>
#include <omp.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <map>
#include <set>
#include <sstream>
#include <vector>

#include "app/support/clock.hpp"

namespace photofinish {
namespace {

namespace fs = std::filesystem;

/// What follows `key` on the first line that starts with it.
std::string after(const fs::path& file, std::string_view key = "") {
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(key)) return line.substr(key.size());
  }
  return {};
}

/// The `nth` word of a text as a number. Words such as "max" are none.
std::optional<double> number(const std::string& text, int nth = 0) {
  std::istringstream words(text);
  std::string skipped;
  for (int i = 0; i < nth; ++i) words >> skipped;
  double value = 0;
  return words >> value ? std::optional(value) : std::nullopt;
}

void tighten(std::optional<double>& limit, double value) { limit = std::min(limit.value_or(value), value); }

void read_limits(const fs::path& group, CgroupLimits& limits) {
  const auto read = [&](const char* file, std::string_view key = "") {
    return number(after(group / file, key));
  };
  for (const auto& [quota, period] : {std::pair(read("cpu.max"), number(after(group / "cpu.max"), 1)),
                                      std::pair(read("cpu.cfs_quota_us"), read("cpu.cfs_period_us"))}) {
    if (quota && period && *quota > 0) tighten(limits.cores, *quota / *period);
  }
  // The use includes cached files, which give way. In version 1, only a total counts the groups below too.
  for (const auto& [most, used, cached] :
       {std::tuple(read("memory.max"), read("memory.current"), read("memory.stat", "inactive_file ")),
        std::tuple(read("memory.limit_in_bytes"), read("memory.usage_in_bytes"),
                   read("memory.stat", "total_inactive_file "))}) {
    if (most && used) tighten(limits.free_bytes, *most - *used + cached.value_or(0));
  }
}

}  // namespace

const std::vector<int>& allowed_cores() {
  static const std::vector<int> cores = [] {
    std::vector<int> found;
    for (int place = 0; place < omp_get_num_places(); ++place) {
      const std::size_t before = found.size();
      found.resize(before + omp_get_place_num_procs(place));
      omp_get_place_proc_ids(place, found.data() + before);
    }
    cpu_set_t mask;
    if (found.empty() && sched_getaffinity(0, sizeof mask, &mask) == 0) {
      for (int core = 0; core < CPU_SETSIZE; ++core) {
        if (CPU_ISSET(core, &mask)) found.push_back(core);
      }
    }
    return found;
  }();
  return cores;
}

int physical_cores() {
  std::set<std::string> siblings;
  for (const int core : allowed_cores()) {
    const std::string list =
        after(fmt::format("/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list", core));
    siblings.insert(list.empty() ? std::to_string(core) : list);
  }
  return std::max(1, static_cast<int>(siblings.size()));
}

std::string cpu_features() { return after("/proc/cpuinfo", "flags") + after("/proc/cpuinfo", "Features"); }

bool is_virtual_machine() { return cpu_features().find(" hypervisor") != std::string::npos; }

void hop_to_core(int core) {
  cpu_set_t before;
  cpu_set_t only;
  CPU_ZERO(&only);
  CPU_SET(core, &only);
  if (sched_getaffinity(0, sizeof before, &before) == 0 && sched_setaffinity(0, sizeof only, &only) == 0)
    sched_setaffinity(0, sizeof before, &before);
}

CgroupLimits cgroup_limits(const fs::path& membership, const fs::path& mount) {
  CgroupLimits limits;
  std::ifstream lines(membership);
  for (std::string id, controllers, path;
       std::getline(lines, id, ':') && std::getline(lines, controllers, ':') && std::getline(lines, path);) {
    fs::path group = mount / controllers;
    read_limits(group, limits);
    for (const fs::path& step : fs::path(path).relative_path()) read_limits(group /= step, limits);
  }
  return limits;
}

std::string cpu_model(const fs::path& cpuinfo) {
  const auto field = [&](std::string_view name) {
    const std::string line = after(cpuinfo, name);
    return line.substr(std::min(line.find_first_not_of("\t :"), line.size()));
  };
  // An Arm core has no name here, only the numbers of its maker and its design.
  if (!field("CPU part").empty())
    return fmt::format("Arm CPU, maker {}, part {}", field("CPU implementer"), field("CPU part"));
  return field("model name").empty() ? "unknown CPU" : field("model name");
}

int allowed_threads() {
  const double cores = std::min(omp_get_num_procs(), omp_get_thread_limit());
  // A fraction of a core is rounded down: the thread that used it would get the whole group throttled.
  return std::max(1, static_cast<int>(std::min(cores, cgroup_limits().cores.value_or(cores))));
}

std::size_t last_level_cache_bytes() {
  std::map<std::string, double> kilobytes_by_sharers;
  for (const int core : allowed_cores()) {
    for (int index = 4; index >= 0; --index) {
      const fs::path cache = fmt::format("/sys/devices/system/cpu/cpu{}/cache/index{}", core, index);
      if (const auto kilobytes = number(after(cache / "size"))) {
        kilobytes_by_sharers[after(cache / "shared_cpu_list")] = *kilobytes;
        break;
      }
    }
  }
  double bytes = 0;
  for (const auto& [sharers, kilobytes] : kilobytes_by_sharers) bytes += kilobytes * 1024;
  // Where the system will not say, a large guess errs on the cold side.
  return bytes > 0 ? static_cast<std::size_t>(bytes) : std::max(sysconf(_SC_LEVEL3_CACHE_SIZE), 128L << 20);
}

std::optional<double> free_address_bytes() {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return std::nullopt;
  return static_cast<double>(limit.rlim_cur) -
         number(after("/proc/self/status", "VmSize:")).value_or(0) * 1024;
}

std::size_t available_host_bytes() {
  std::optional<double> bytes = cgroup_limits().free_bytes;
  tighten(bytes, number(after("/proc/meminfo", "MemAvailable:")).value_or(0) * 1024);
  if (const auto free = free_address_bytes()) tighten(bytes, *free);
  return static_cast<std::size_t>(std::max(bytes.value_or(0), 0.0));
}

double busy_core_ns() {
  constexpr std::array busy_columns{0, 1, 2, 5, 6, 7};  // User, nice, system, irq, softirq, steal.
  double ticks = 0;
  for (const int core : allowed_cores()) {
    const std::string line = after("/proc/stat", fmt::format("cpu{} ", core));
    for (const int column : busy_columns) ticks += number(line, column).value_or(0);
  }
  return ticks / static_cast<double>(sysconf(_SC_CLK_TCK)) * 1e9;
}

double unhindered_ns() {
  const auto waited_ns = [] { return number(after("/proc/thread-self/schedstat"), 1).value_or(0); };
  for (;;) {  // Until no wait falls between the two readings.
    const double before_ns = waited_ns();
    const double now_ns = wall_ns();
    if (waited_ns() == before_ns) return now_ns - before_ns;
  }
}

bool other_threads_running() {
  std::error_code error;
  const std::string self = std::to_string(syscall(SYS_gettid));
  for (fs::directory_iterator thread("/proc/self/task", error); !error && thread != fs::directory_iterator();
       thread.increment(error)) {
    const std::string status = after(thread->path() / "stat");
    const std::size_t name_end = status.rfind(") ");
    if (thread->path().filename() != self && name_end != std::string::npos && status[name_end + 2] == 'R')
      return true;
  }
  return false;
}

}  // namespace photofinish
