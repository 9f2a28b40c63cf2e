#include "app/user/kernels/sanitizer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "app/machine/card.hpp"
#include "app/support/process.hpp"
#include "app/support/text.hpp"
#include "app/user/confinement.hpp"

namespace photofinish::user {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LaunchArgument, buffer, floats, bits)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelLaunch, code, symbol, arguments, shape, constant, weights, output,
                                   output_element, cleared_bytes, partial_sums)

namespace {

constexpr double sanitizer_limit_s = 120;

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
      return {true,
              fmt::format("compute-sanitizer finds a race in shared memory, between an access{} and "
                          "one{}; a __syncthreads() or __syncwarp() is missing",
                          at(place_in(lines[i])), at(place_in(lines[i + 1]))),
              true};
    }
  }
  if (status == 0) return {};
  // Of a failure in our own process, the sanitizer says only that there was one.
  for (const std::string& line : lines_of(output)) {
    if (constexpr std::string_view ours = "photofinish: "; line.starts_with(ours))
      lines = {line.substr(ours.size())};
  }
  return {false, "compute-sanitizer could not check it: " +
                     (lines.empty() ? fmt::format("it ended with status {}", status) : lines.front())};
}

SanitizerReport sanitize(const RunErrand& run_errand, const KernelLaunch& launch, const LoadedCase& laid_out,
                         int device) {
  nlohmann::json request{{"launch", launch}, {"device", device}};
  for (std::size_t i = 0; i < laid_out.declared.buffers.size(); ++i) {
    std::string bytes(reinterpret_cast<const char*>(laid_out.input(i).data()), laid_out.input(i).size());
    bytes.resize(laid_out.declared.buffers[i].bytes());
    request["buffers"].push_back(std::move(bytes));
  }
  const nlohmann::json answer = run_errand(Errand::sanitize, request);
  require_success(answer);
  return {answer.at("ran"), answer.at("text"), answer.at("is_race")};
}

nlohmann::json run_sanitizers(const std::vector<std::string>& child,
                              const std::map<std::string, std::string>& settings) {
  SanitizerReport report;
  for (const std::string tool : {"memcheck", "racecheck"}) {
    std::vector<std::string> command{"compute-sanitizer", "--tool", tool, "--error-exitcode", "1",
                                     "--print-limit",     "1"};
    // With a gap after each buffer, a stray access cannot land in the next.
    if (tool == "memcheck")
      command.insert(command.end(), {"--padding", "65536", "--report-api-errors", "no"});
    command.insert(command.end(), child.begin(), child.end());
    const ProcessResult result = run_process(command, sanitizer_limit_s, settings);
    report = read_sanitizer(result.out + result.err, result.status);
    if (!report.text.empty()) break;
  }
  return {{"ran", report.ran}, {"text", report.text}, {"is_race", report.is_race}};
}

void make_sanitized_call(const nlohmann::json& request) {
  const gpu::Card card = gpu::open_card(request.at("device"));
  forbid_connections();
  BufferValues buffers;
  for (const auto& each : request.at("buffers")) {
    const ConstBytes bytes = std::as_bytes(std::span(each.get_ref<const std::string&>()));
    buffers.emplace_back(bytes.begin(), bytes.end());
  }
  launch_on_copies(request.at("launch").get<KernelLaunch>(), buffers);
}

}  // namespace photofinish::user
