// The two processes talk through files in a folder.
#include "app/user/trial.hpp"

#include <fmt/format.h>
#include <omp.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstring>
#include <nlohmann/json.hpp>

#include "app/machine/machine.hpp"
#include "app/support/errors.hpp"
#include "app/support/files.hpp"
#include "app/support/process.hpp"
#include "app/support/temporary.hpp"
#include "app/support/units.hpp"

namespace photofinish::user {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Code, file, symbol, signature, numbers, taps, grid, block, shared_bytes)

namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

constexpr int most_calls = 6;
constexpr std::byte guard{0xff};  // As a number of any width, NaN: so reading a guard spoils a sum.

std::string load(const fs::path& path) {
  return read_file(path, std::numeric_limits<std::size_t>::max() - 1);
}

void save_series(const fs::path& folder, const char* name, const std::vector<ConstBytes>& series) {
  for (std::size_t i = 0; i < series.size(); ++i) {
    write_file(folder / fmt::format("{}-{}", name, i),
               {view_as<const char>(series[i]).data(), series[i].size()});
  }
}

std::vector<std::string> load_series(const fs::path& folder, const char* name) {
  std::vector<std::string> series;
  for (fs::path path; fs::exists(path = folder / fmt::format("{}-{}", name, series.size()));)
    series.push_back(load(path));
  return series;
}

ConstBytes bytes_of(const std::string& text) { return std::as_bytes(std::span(text)); }

/// The inputs and the output, each between guards that are wide enough for rows of stray threads.
class Enclosure {
 public:
  Enclosure(Side& side, std::vector<std::string> inputs, std::size_t output_bytes)
      : side_(side), inputs_(std::move(inputs)) {
    std::vector<std::size_t> sizes(inputs_.size(), output_bytes);
    std::ranges::transform(inputs_, sizes.begin(), &std::string::size);
    sizes.push_back(output_bytes);
    const auto fenced_size = [](std::size_t bytes) {
      return round_up<std::size_t>(bytes, 256) + 2 * stray_reach_bytes;
    };
    std::size_t total = 0;
    for (const std::size_t bytes : sizes) total += fenced_size(bytes);
    Bytes rest = side.reserve(total);
    side.fill(rest, guard);
    for (const std::size_t bytes : sizes) {
      fenced_.push_back(rest.first(fenced_size(bytes)));
      buffers_.push_back(rest.subspan(stray_reach_bytes, bytes));
      rest = rest.subspan(fenced_size(bytes));
    }
    for (std::size_t i = 0; i < inputs_.size(); ++i) side.copy(bytes_of(inputs_[i]), buffers_[i]);
  }

  [[nodiscard]] Operands operands() const {
    Operands operands{.output = buffers_.back()};
    std::copy_n(buffers_.begin(), inputs_.size(), operands.inputs.begin());
    return operands;
  }

  [[nodiscard]] std::string trespass() const {
    for (std::size_t i = buffers_.size(); i-- > 0;) {
      const ConstBytes seen = side_.view_on_host(fenced_[i]);
      const auto touched = [](ConstBytes bytes) {
        return std::ssize(bytes) - std::ranges::count(bytes, guard);
      };
      const auto before = touched(seen.first(stray_reach_bytes));
      const auto after = touched(seen.subspan(stray_reach_bytes + buffers_[i].size()));
      if (before + after > 0) {
        return fmt::format("wrote out of bounds: {} bytes {} of {}", format_count(after > 0 ? after : before),
                           after > 0 ? "past the end" : "before the start",
                           i == inputs_.size() ? "the output" : "an input");
      }
      if (i < inputs_.size() &&
          std::memcmp(&seen[stray_reach_bytes], inputs_[i].data(), inputs_[i].size()) != 0) {
        return "changed its input";
      }
    }
    return "";
  }

 private:
  Side& side_;
  std::vector<std::string> inputs_;
  std::vector<Bytes> fenced_;
  std::vector<Bytes> buffers_;
};

Json make_calls(const fs::path& folder, const Json& order) {
  const auto code = order["code"].get<Code>();
  const bool on_card = !code.symbol.empty();
  OpenMachine machine(order["threads"].get<int>(),
                      on_card ? std::optional(order["device"].get<int>()) : std::nullopt, on_card);
  Side& side = *machine.sides().of(on_card ? Processor::gpu : Processor::cpu);
  const Runner runner = on_card ? load_kernel(code, side.setting({}).stream) : load_reference(code);
  const std::vector<std::string> poisons = load_series(folder, "poison");
  const Enclosure enclosure(side, load_series(folder, "input"), poisons.at(0).size());
  const Operands operands = enclosure.operands();

  std::vector<std::vector<std::byte>> outputs;
  std::vector<double> times_ns;
  // A race between threads shows only now and then, so a quick call is made several times.
  while (outputs.size() < 2 && times_ns.size() < most_calls &&
         (times_ns.size() < poisons.size() || times_ns.back() < 0.3e9)) {
    side.copy(bytes_of(poisons[times_ns.size() % poisons.size()]), operands.output);
    alarm(order["limit_s"].get<unsigned>());
    times_ns.push_back(side.call_once(runner.call, operands));
    alarm(0);
    const ConstBytes output = side.view_on_host(operands.output);
    if (outputs.empty() || std::memcmp(output.data(), outputs[0].data(), output.size()) != 0) {
      outputs.emplace_back(output.begin(), output.end());
    }
  }
  save_series(folder, "output", {outputs.begin(), outputs.end()});
  return {{"call_ns", std::ranges::min(times_ns)}, {"trespass", enclosure.trespass()}};
}

}  // namespace

void run_trial(const fs::path& folder) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  const Json order = Json::parse(load(folder / "order"));
  Json report;
  try {
    report = make_calls(folder, order);
  } catch (const std::exception& error) {
    report = {{"error", error.what()}};
  }
  write_file(folder / "report", report.dump(-1, ' ', false, Json::error_handler_t::replace));
}

TrialResult try_apart(const Trial& trial) {
  const TemporaryFolder owned;
  const fs::path& folder = owned.path();
  const auto limit_s = static_cast<unsigned>(std::ceil(trial.limit_s));
  const Json order{{"code", trial.code},
                   {"device", trial.device},
                   {"limit_s", limit_s},
                   {"threads", omp_get_max_threads()}};
  write_file(folder / "order", order.dump());
  save_series(folder, "input", trial.inputs);
  save_series(folder, "poison", trial.poisons);

  constexpr double start_up_s = 120;
  const ProcessResult child =
      run_process({this_program, "trial-child", folder}, start_up_s + most_calls * limit_s);
  if (child.timed_out || child.status == 128 + SIGALRM) {
    throw std::runtime_error(fmt::format(
        "one call did not finish within {} s; look for an endless loop, or choose a smaller --size",
        limit_s));
  }
  if (!fs::exists(folder / "report")) {
    throw std::runtime_error(child.status > 128
                                 ? fmt::format("it crashed: {}", strsignal(child.status - 128))
                                 : fmt::format("it ended the process, with status {}", child.status));
  }
  const Json report = Json::parse(load(folder / "report"));
  if (report.contains("error")) throw std::runtime_error(report["error"].get<std::string>());
  if (!child.out.empty()) throw Unavailable("it prints, and that would be timed too; take out the printf");
  return {report["call_ns"], load_series(folder, "output"), report["trespass"]};
}

}  // namespace photofinish::user
