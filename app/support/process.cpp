#include "app/support/process.hpp"

#include <linux/memfd.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <system_error>

#include "app/support/child_process.hpp"
#include "app/support/clock.hpp"
#include "app/support/environment.hpp"
#include "app/support/interrupt.hpp"
#include "app/support/text.hpp"
#include "photofinish/errors.hpp"

namespace photofinish {

// The C library of an old cluster has no function for this call.
MemoryFile::MemoryFile() : number_(static_cast<int>(syscall(SYS_memfd_create, "photofinish", MFD_CLOEXEC))) {
  if (number_ < 0) throw std::system_error(errno, std::generic_category(), "memfd_create");
}

MemoryFile::~MemoryFile() { close(number_); }

std::size_t MemoryFile::size() const {
  struct stat status{};
  return fstat(number_, &status) == 0 ? status.st_size : 0;
}

std::string MemoryFile::text(std::size_t start) const {
  std::string text(1 << 20, '\0');
  text.resize(std::max<ssize_t>(0, pread(number_, text.data(), text.size(), static_cast<off_t>(start))));
  return text;
}

std::vector<std::string> environment_with(const std::map<std::string, std::string>& settings) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (!settings.contains(text.substr(0, text.find('=')))) entries.push_back(text);
  }
  for (const auto& [name, value] : settings) entries.push_back(std::string(name).append("=").append(value));
  return entries;
}

std::pair<std::string, std::string> put_first(const char* variable, const std::string& ours) {
  return {variable, environment(variable).empty() ? ours : ours + ":" + environment(variable)};
}

std::map<std::string, std::string> preloading(const std::filesystem::path& library) {
  if (library.string().find_first_of(" :") != std::string::npos)
    throw UsageError(
        "LD_PRELOAD takes no path with a space or a colon; set TMPDIR to a folder that has neither");
  return {put_first("LD_PRELOAD", library), put_first("ASAN_OPTIONS", "verify_asan_link_order=0")};
}

std::filesystem::path find_program(const std::string& name) {
  for (const std::string& folder : split(environment("PATH"), ":")) {
    const std::filesystem::path file = std::filesystem::path(folder) / name;
    if (access(file.c_str(), X_OK) == 0) return std::filesystem::canonical(file);
  }
  return {};
}

ProcessResult run_process(const std::vector<std::string>& arguments, double time_limit_s,
                          const std::map<std::string, std::string>& settings) {
  const MemoryFile out;
  const MemoryFile err;
  ChildProcess child(arguments, environment_with(settings), {{out.number(), err.number()}});
  return result_of(child, time_limit_s, out, err);
}

ProcessResult result_of(ChildProcess& child, double time_limit_s, const MemoryFile& out,
                        const MemoryFile& err) {
  const double deadline_ns = wall_ns() + time_limit_s * 1e9;
  std::optional<int> status;
  while (!status && wall_ns() < deadline_ns) {
    status = child.status_after(std::chrono::milliseconds(5));
    throw_if_interrupted();
  }
  return {status.value_or(128 + SIGKILL), !status, out.text(), err.text()};
}

}  // namespace photofinish
