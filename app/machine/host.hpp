// What Linux says of the CPU and the memory that this process may use.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace photofinish {

std::string cpu_model(const std::filesystem::path& cpuinfo = "/proc/cpuinfo");

/// The names of its instruction sets, on one line.
std::string cpu_features();

/// The cores of every thread: OpenMP may have bound the calling one to a single core.
const std::vector<int>& allowed_cores();

/// Of the allowed cores, those that are not a second thread of the same hardware.
int physical_cores();

bool is_virtual_machine();

/// Moves the calling thread there, and leaves it as free to move on as it was.
void hop_to_core(int core);

/// The cores in the affinity mask, or fewer if a cgroup's quota pays for fewer.
int allowed_threads();

/// All the last-level caches that the allowed cores reach.
std::size_t last_level_cache_bytes();

/// What ulimit -v still allows, if it is set.
std::optional<double> free_address_bytes();

/// Free memory, within the limits of the cgroup and of ulimit -v.
std::size_t available_host_bytes();

/// The time for which anything, a hypervisor included, has kept the allowed cores busy.
double busy_core_ns();

/// A clock that stands still while the calling thread waits for a core that others hold.
double unhindered_ns();

/// Whether a thread of this process other than the caller is running or waiting for a core.
bool other_threads_running();

struct CgroupLimits {
  std::optional<double> cores;
  std::optional<double> free_bytes;
};

/// The tightest limits, version 1 or 2, on the cgroups in `membership` and their ancestors under `mount`.
CgroupLimits cgroup_limits(const std::filesystem::path& membership = "/proc/self/cgroup",
                           const std::filesystem::path& mount = "/sys/fs/cgroup");

}  // namespace photofinish
