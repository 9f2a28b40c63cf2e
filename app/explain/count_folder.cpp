#include "app/explain/count_folder.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstring>
#include <photofinish/errors.hpp>

#include "app/check/symbols.hpp"
#include "app/explain/line_table.hpp"
#include "app/machine/tool_libraries.hpp"
#include "app/support/files.hpp"
#include "app/support/process.hpp"
#include "app/support/text.hpp"

namespace photofinish::explain {

std::string_view counter_library();  // CMake builds it into the program.

namespace {

namespace fs = std::filesystem;

constexpr std::size_t largest_cubin_bytes = 1'000'000'000;

fs::path numbered(const fs::path& folder, const char* kind, std::size_t number) {
  return folder / fmt::format("{}-{}", kind, number);
}

/// What it touches anew is not scaled, since the other blocks may touch the same.
void scale_up(Instruction& instruction, double factor) {
  Tally<double>& tally = instruction.tally;
  for (double* count :
       {&tally.requests, &tally.lanes, &tally.sectors, &tally.ideal_sectors, &tally.cache_lines,
        &tally.passes, &tally.ideal_passes, &tally.same_address, &instruction.longest_queue})
    *count *= factor;
}

void read_sources(Profile& profile) {
  constexpr std::uintmax_t largest_bytes = 10'000'000;
  for (const Instruction& instruction : profile.instructions) {
    const std::string& file = instruction.place.file;
    if (!profile.sources.try_emplace(file).second) continue;
    std::error_code ignored;
    try {
      if (fs::is_regular_file(file, ignored))
        profile.sources[file] = lines_of(read_file(file, largest_bytes));
    } catch (const UsageError&) {
      continue;  // Its lines are then only named.
    }
  }
}

}  // namespace

std::map<std::string, std::string> install_counter(const fs::path& folder) {
  const fs::path api = find_sanitizer_api();
  write_file(folder / "counter.so", counter_library());
  std::map<std::string, std::string> settings = preloading(folder / "counter.so");
  settings.insert({{folder_variable, folder}, {library_variable, api}});
  return settings;
}

bool counter_has_started(const fs::path& folder) { return fs::exists(folder / "subscribed"); }

std::size_t write_plan(const fs::path& folder, std::span<const ChosenKernel> kernels, double time_limit_ns,
                       bool ends_process_if_cut) {
  std::string plan;
  std::size_t count = 0;
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    const ChosenKernel& kernel = kernels[i];
    if (!kernel.is_counted || fs::exists(numbered(folder, "cubin", i))) continue;
    plan += fmt::format("{} {} {} {:.0f} {:d} {} {} {}\n", i, kernel.launch.value(), kernel.block_stride,
                        time_limit_ns, ends_process_if_cut, fmt::join(kernel.shape.grid, " "),
                        fmt::join(kernel.shape.block, " "), kernel.symbol);
    ++count;
  }
  write_file(folder / plan_file, plan);
  return count;
}

std::optional<Profile> read_profile(const fs::path& folder, std::span<const ChosenKernel> kernels,
                                    std::size_t number) {
  if (!fs::exists(numbered(folder, "cubin", number))) return std::nullopt;
  const ChosenKernel& kernel = kernels[number];
  Profile profile{check::function_name(kernel.symbol),
                  kernel.shape,
                  kernel.time_ns,
                  kernel.sampled_share(),
                  {CountStatus::faulted}};
  const fs::path file = numbered(folder, "count", number);
  const std::string bytes = fs::exists(file) ? read_file(file, largest_cubin_bytes) : "";
  if (bytes.size() < sizeof(KernelCounts)) return profile;
  std::memcpy(&profile.counts, bytes.data(), sizeof(KernelCounts));
  const LineTable lines(read_file(numbered(folder, "cubin", number), largest_cubin_bytes), kernel.symbol);
  for (std::size_t at = sizeof(KernelCounts); at + sizeof(InstructionCounts) <= bytes.size();
       at += sizeof(InstructionCounts)) {
    InstructionCounts counts{};
    std::memcpy(&counts, &bytes[at], sizeof counts);
    scale_up(profile.instructions.emplace_back(Instruction{counts, lines.place_of(counts.offset)}),
             1 / profile.sampled_share);
  }
  read_sources(profile);
  return profile;
}

}  // namespace photofinish::explain
