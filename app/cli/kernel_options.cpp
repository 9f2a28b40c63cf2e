#include "app/cli/kernel_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

#include "app/cli/choose_workloads.hpp"
#include "app/cli/values.hpp"

namespace photofinish {
namespace {

using user::KernelSource;

constexpr std::size_t most_kernel_rows = 1024;

void require_checks(const DeclaredCase& declared) {
  if (declared.can_be_checked()) return;
  if (!declared.users_code) {
    throw UsageError(fmt::format("{0} needs --kernel; photofinish template {0} prints a file to start from",
                                 declared.workload));
  }
  throw UsageError(fmt::format(
      "{} has no right answer; declare a c.reference(), or a c.judge() for each output", declared.workload));
}

/// What all the kernels have in common. Refuses a setting that the case has no use for.
KernelSource settings_for(const KernelOptions& kernels, const DeclaredCase& declared) {
  KernelSource settings = kernels.settings;
  // Poison lies at least 128 from the right integer, and must never pass.
  const double most_tolerance = is_floating(declared.buffers[declared.first_output()].element) ? 0.5 : 127;
  if (kernels.tolerance)
    settings.tolerance = parse_real("--tolerance", *kernels.tolerance, 0, most_tolerance);
  if (settings.numbers && !has_plain_floats(declared))
    throw UsageError(fmt::format("--numbers is for arrays of floats, and this {} has none; leave it out",
                                 declared.workload));
  const auto require_image = [&](const char* option) {
    if (!has_pixels(declared))
      throw UsageError(
          fmt::format("{} is for 8-bit images, and {} has none; leave it out", option, declared.workload));
  };
  if (settings.pixels) require_image("--pixel");
  if (settings.rgb) require_image("--rgb");
  if (settings.ignore_border && declared.reach == 0) require_image("--ignore-border");
  return settings;
}

/// One for each file, or for each --entry or --call of the only file. Two of one name are told apart by a
/// number.
std::vector<KernelSource> kernel_sources(const KernelOptions& kernels, const KernelSource& settings) {
  const std::vector<KernelFile>& files = kernels.files;
  const std::vector<std::string>& entries = kernels.entries;
  const std::vector<std::string>& calls = kernels.calls;
  const std::size_t count = std::max({files.size(), entries.size(), calls.size()});
  for (const auto& [option, given] : {std::pair("--entry", entries.size()), {"--call", calls.size()}}) {
    if (given > 1 && (given != count || (files.size() > 1 && given != files.size())))
      throw UsageError(fmt::format("give {} once for all files, or once for each, in their order", option));
  }
  if (count > max_list_length)
    throw UsageError(fmt::format("there are {} kernels; the limit is {}", count, max_list_length));

  std::vector<KernelSource> sources;
  for (std::size_t i = 0; i < count; ++i) {
    KernelSource source = settings;
    const auto& [path, name] = files[i % files.size()];
    source.path = path;
    if (!kernels.keep_going) user::require_source_text(path);
    source.kernel = name;
    for (int copy = 2; std::ranges::count(sources, source.kernel, &KernelSource::kernel) > 0; ++copy)
      source.kernel = fmt::format("{}-{}", name, copy);
    if (!entries.empty()) source.entry = entries[i % entries.size()];
    if (!calls.empty()) source.call = calls[i % calls.size()];
    if (source.call && source.call->find_first_not_of(" \t\n;") == std::string::npos)
      throw UsageError("--call is empty; give a launch line, as in --call 'kernel<<<grid, block>>>(...)'");
    sources.push_back(std::move(source));
  }
  return sources;
}

/// Each source once for each of `choices`, which `choose` puts in.
template <class Choice>
void multiply(std::vector<KernelSource>& sources, const std::vector<Choice>& choices, const auto& choose) {
  if (sources.size() * choices.size() > most_kernel_rows)
    throw UsageError(
        fmt::format("--kernel, --tune and --block make over {} rows; give fewer values", most_kernel_rows));
  std::vector<KernelSource> more;
  for (const KernelSource& source : sources) {
    for (const Choice& choice : choices) choose(more.emplace_back(source), choice);
  }
  sources = std::move(more);
}

void multiply_by_tuning(std::vector<KernelSource>& sources, const RunOptions& options) {
  std::vector<std::string> macros;
  std::ranges::copy(options.build.defines | std::views::keys, std::back_inserter(macros));
  for (const TunedMacro& macro : options.kernels.tuning) {
    if (std::ranges::count(macros, macro.name) > 0)
      throw UsageError(fmt::format("{} is given values twice; give them all in one --tune", macro.name));
    macros.push_back(macro.name);
    multiply(sources, macro.values, [&](KernelSource& source, const std::string& value) {
      source.tuned.emplace_back(macro.name, value);
    });
  }
}

std::optional<Workload> lookalike_of(const DeclaredCase& declared) {
  static const std::map<std::string, std::string> lookalikes{
      {"blur", "box"}, {"box", "blur"}, {"erode", "dilate"}, {"dilate", "erode"}};
  if (declared.users_code || !lookalikes.contains(declared.workload)) return std::nullopt;
  return *std::ranges::find(built_in_catalogue().workloads, lookalikes.at(declared.workload),
                            &Workload::name);
}

}  // namespace

user::KernelRequest kernel_request(const RunOptions& options, const std::vector<DeclaredCase>& cases) {
  const KernelOptions& kernels = options.kernels;
  if (!kernels.any() || has_python_job(options)) {
    std::ranges::for_each(cases, require_checks);
    return {};
  }
  if (cases.front().workload != cases.back().workload)
    throw UsageError("--kernel is for one workload; name it, as in: photofinish run matmul --kernel my.cu");
  if (std::ranges::any_of(cases, [](const DeclaredCase& each) { return each.signatures.empty(); }))
    throw UsageError(fmt::format("--kernel does not apply to {}; leave it out, and see photofinish list",
                                 cases.front().workload));
  std::vector<KernelSource> sources = kernel_sources(kernels, settings_for(kernels, cases.front()));
  multiply_by_tuning(sources, options);
  if (!options.blocks.empty())
    multiply(sources, options.blocks, [](KernelSource& source, Block block) { source.block = block; });
  return {sources, kernels.keep_going, kernels.sanitize, lookalike_of(cases.front()), options.build.defines};
}

}  // namespace photofinish
