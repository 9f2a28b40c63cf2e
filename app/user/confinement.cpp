#include "app/user/confinement.hpp"

#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <string>

namespace photofinish::user {
namespace {

namespace fs = std::filesystem;

// An old cluster's headers lack what follows. These calls have the same numbers on every architecture.
constexpr long create_ruleset = 444, add_rule = 445, restrict_self = 446;
constexpr std::uint32_t io_uring_setup = 425, fchmodat2 = 452, setxattrat = 463, removexattrat = 466;

// Landlock's rights.
constexpr std::uint64_t write_a_file = 1U << 1U;
constexpr std::uint64_t remove_or_make = 0x1ff0;
constexpr std::uint64_t make_a_device = 1U << 6U | 1U << 11U;
constexpr std::uint64_t move_a_file = 1U << 13U;       // Since its version 2,
constexpr std::uint64_t truncate_a_file = 1U << 14U;   // 3
constexpr std::uint64_t control_a_device = 1U << 15U;  // and 5.

void allow(int ruleset, const fs::path& path, std::uint64_t rights) {
  struct [[gnu::packed]] {
    std::uint64_t rights;
    std::int32_t file;
  } const rule{rights, open(path.c_str(), O_PATH | O_CLOEXEC)};
  constexpr int beneath_a_path = 1;
  syscall(add_rule, ruleset, beneath_a_path, &rule, 0);
  close(rule.file);
}

/// NVIDIA's devices on a PC, a Jetson and WSL2; and null and zero.
bool is_needed_device(const std::string& name) {
  constexpr std::array starts{"nvidia", "nvmap", "nvhost", "nvgpu", "nvsci", "dri", "dxg", "null", "zero"};
  return std::ranges::any_of(starts, [&](const char* start) { return name.starts_with(start); });
}

#ifdef __x86_64__
constexpr std::uint32_t own_architecture = AUDIT_ARCH_X86_64;
constexpr std::array older_calls{SYS_chmod, SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat};
#else
constexpr std::uint32_t own_architecture = AUDIT_ARCH_AARCH64;
constexpr std::array<int, 0> older_calls{};
#endif

/// A program for seccomp, which sees each system call and says whether it may go ahead.
std::vector<sock_filter> call_filter() {
  std::vector<sock_filter> program;
  const auto load = [&](std::uint32_t offset) {
    program.push_back({BPF_LD | BPF_W | BPF_ABS, 0, 0, offset});
  };
  const auto answer = [&](std::uint32_t verdict) { program.push_back({BPF_RET | BPF_K, 0, 0, verdict}); };
  const auto answer_if = [&](std::uint16_t test, std::uint32_t value, bool holds, std::uint32_t verdict) {
    program.push_back({static_cast<std::uint16_t>(BPF_JMP | test | BPF_K),
                       static_cast<std::uint8_t>(holds ? 0 : 1), static_cast<std::uint8_t>(holds ? 1 : 0),
                       value});
    answer(verdict);
  };
  constexpr std::uint32_t refuse = SECCOMP_RET_ERRNO | EACCES;

  load(offsetof(seccomp_data, arch));
  answer_if(BPF_JEQ, own_architecture, false, refuse);
  load(offsetof(seccomp_data, nr));
  answer_if(BPF_JGE, 1U << 30U, true, refuse);  // x32 ABI system calls.
  std::vector<std::uint32_t> refused{SYS_connect,     SYS_truncate,     SYS_fchown,       SYS_fchownat,
                                     SYS_utimensat,   SYS_setxattr,     SYS_lsetxattr,    SYS_fsetxattr,
                                     SYS_removexattr, SYS_lremovexattr, SYS_fremovexattr, io_uring_setup,
                                     setxattrat,      removexattrat};
  for (const std::uint32_t call : refused) answer_if(BPF_JEQ, call, true, refuse);
  // These do nothing and report success, since Nsight Compute stops if it cannot share its lock folder.
  std::vector<std::uint32_t> skipped{SYS_fchmod, SYS_fchmodat, fchmodat2};
  skipped.insert(skipped.end(), older_calls.begin(), older_calls.end());
  for (const std::uint32_t call : skipped) answer_if(BPF_JEQ, call, true, SECCOMP_RET_ERRNO | 0U);

  // The driver listens on a local socket. A datagram could be sent without connecting.
  answer_if(BPF_JEQ, SYS_socket, false, SECCOMP_RET_ALLOW);
  load(offsetof(seccomp_data, args));
  answer_if(BPF_JEQ, AF_UNIX, false, refuse);
  load(offsetof(seccomp_data, args) + sizeof(std::uint64_t));
  static_assert((SOCK_DGRAM & SOCK_RAW & ~SOCK_STREAM & ~SOCK_SEQPACKET) != 0);
  answer_if(BPF_JSET, SOCK_DGRAM, true, refuse);
  answer(SECCOMP_RET_ALLOW);
  return program;
}

}  // namespace

bool confine_writes(const std::vector<fs::path>& folders) {
  constexpr int ask_for_the_version = 1;
  const long version = syscall(create_ruleset, nullptr, 0, ask_for_the_version);
  const std::uint64_t handled = write_a_file | remove_or_make | (version >= 2 ? move_a_file : 0) |
                                (version >= 3 ? truncate_a_file : 0) | (version >= 5 ? control_a_device : 0);
  // From version 6 on, signals and abstract sockets can be kept from reaching other processes too.
  const std::array<std::uint64_t, 3> limits{handled, 0, version >= 6 ? 3U : 0U};
  const auto ruleset = static_cast<int>(syscall(create_ruleset, limits.data(), sizeof limits, 0));
  if (ruleset < 0) return false;

  for (const fs::path& folder : folders) allow(ruleset, folder, handled & ~make_a_device);
  const std::uint64_t use_a_file = handled & (write_a_file | truncate_a_file | control_a_device);
  allow(ruleset, "/proc/self/task", use_a_file);  // The driver names its threads.
  std::error_code ignored;
  for (const fs::directory_entry& device : fs::directory_iterator("/dev", ignored)) {
    if (is_needed_device(device.path().filename())) allow(ruleset, device, use_a_file);
  }
  const bool confined =
      prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && syscall(restrict_self, ruleset, 0) == 0;
  close(ruleset);
  return confined;
}

bool forbid_connections() {
  std::vector<sock_filter> filter = call_filter();
  const sock_fprog program{static_cast<std::uint16_t>(filter.size()), filter.data()};
  constexpr unsigned set_filter = 1;
  constexpr unsigned all_threads = 1;
  // Without this, Linux may turn off some of the CPU's speculation, which would slow its variants.
  constexpr unsigned keep_speculating = 4;
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         syscall(SYS_seccomp, set_filter, all_threads | keep_speculating, &program) == 0;
}

}  // namespace photofinish::user
