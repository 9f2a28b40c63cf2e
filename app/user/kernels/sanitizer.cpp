#include "app/user/kernels/sanitizer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "app/support/files.hpp"
#include "app/support/hash.hpp"
#include "app/support/process.hpp"
#include "app/support/text.hpp"

namespace photofinish::user {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LaunchArgument, buffer, floats, bits)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelLaunch, code, symbol, arguments, shape, shared_bytes)

namespace {

constexpr double sanitizer_limit_s = 120;
constexpr std::size_t largest_job_bytes = 1'000'000'000;

/// Such as "my.cu:12", from "at kernel(float*)+0x70 in /home/me/my.cu:12".
std::string place_in(const std::string& line) {
  const std::size_t in = line.rfind(" in ");
  if (in == std::string::npos || line.find(':', in) == std::string::npos) return "";
  const std::string place =
      line.substr(in + 4, line.rfind(" [") > in ? line.rfind(" [") - in - 4 : std::string::npos);
  return std::filesystem::path(place).filename();
}

}  // namespace

void require_sanitizer() {
  if (find_program("compute-sanitizer").empty())
    throw UsageError(
        "--sanitize needs compute-sanitizer, and there is none on PATH; it comes with NVIDIA's CUDA toolkit");
}

SanitizerReport read_sanitizer(const std::string& output, int status) {
  std::vector<std::string> lines = lines_of(output);
  std::erase_if(lines, [](const std::string& line) {
    return !line.starts_with("========= ") || line.ends_with("COMPUTE-SANITIZER");
  });
  for (std::string& line : lines) line.erase(0, line.find_first_not_of("= "));
  for (std::size_t i = 0; i + 1 < lines.size(); ++i) {
    const auto at = [](const std::string& place) { return place.empty() ? "" : " at " + place; };
    if (lines[i].starts_with("Invalid "))
      return {true, fmt::format("compute-sanitizer finds an i{}{}", lines[i].substr(1),
                                at(place_in(lines[i + 1])))};
    if (lines[i].find("Race reported between") != std::string::npos) {
      return {true, fmt::format("compute-sanitizer finds a race in shared memory, between an access{} and "
                                "one{}; a __syncthreads() or __syncwarp() is missing",
                                at(place_in(lines[i])), at(place_in(lines[i + 1])))};
    }
  }
  if (status == 0) return {};
  return {false, "compute-sanitizer could not check it: " +
                     (lines.empty() ? fmt::format("it ended with status {}", status) : lines.front())};
}

SanitizerReport sanitize(const KernelLaunch& launch, const LoadedCase& held, int device,
                         const std::filesystem::path& folder) {
  nlohmann::json job{{"launch", launch}};
  for (std::size_t i = 0; i < held.declared.buffers.size(); ++i) {
    std::string bytes(reinterpret_cast<const char*>(held.input(i).data()), held.input(i).size());
    bytes.resize(held.declared.buffers[i].bytes());
    job["buffers"].push_back(std::move(bytes));
  }
  std::string bytes;
  nlohmann::json::to_cbor(job, bytes);
  const std::string file = folder / content_hash(bytes);
  for (const std::string tool : {"memcheck", "racecheck"}) {
    const std::string kept = fmt::format("{}.{}", file, tool);
    if (!std::filesystem::exists(kept)) {
      write_file(file, bytes);
      std::vector<std::string> command{"compute-sanitizer", "--tool", tool, "--error-exitcode", "1",
                                       "--print-limit",     "1"};
      // With a gap after each buffer, a stray access cannot land in the next.
      if (tool == "memcheck")
        command.insert(command.end(), {"--padding", "65536", "--report-api-errors", "no"});
      command.insert(command.end(), {std::filesystem::read_symlink(this_program), "sanitize-child", file,
                                     "--device", std::to_string(device)});
      const ProcessResult result = run_process(command, sanitizer_limit_s);
      write_file(kept, fmt::format("{}\n{}{}", result.status, result.out, result.err));
    }
    const std::string said = read_file(kept, largest_job_bytes);
    if (SanitizerReport report = read_sanitizer(said, std::stoi(said)); !report.text.empty()) return report;
  }
  return {};
}

void make_sanitized_call(const std::filesystem::path& job) {
  const auto json = nlohmann::json::from_cbor(read_file(job, largest_job_bytes));
  BufferValues buffers;
  for (const auto& each : json.at("buffers")) {
    const ConstBytes bytes = std::as_bytes(std::span(each.get_ref<const std::string&>()));
    buffers.emplace_back(bytes.begin(), bytes.end());
  }
  launch_on_copies(json.at("launch").get<KernelLaunch>(), buffers);
}

}  // namespace photofinish::user
