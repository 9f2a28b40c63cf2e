#include "app/cli/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "app/cli/kernels.hpp"
#include "app/cli/request.hpp"
#include "app/cli/values.hpp"
#include "app/support/errors.hpp"
#include "app/support/text.hpp"
#include "app/support/units.hpp"

namespace photofinish {
namespace {

bool contains(const auto& range, const auto& value) {
  return std::ranges::find(range, value) != std::ranges::end(range);
}

bool has_variant(const Workload& workload, const std::string& name) {
  return std::ranges::count(workload.variants, name, &VariantInfo::name) > 0;
}

Selection select_workloads(const std::vector<std::string>& names) {
  std::vector<std::string> known;
  for (const Workload& workload : workloads()) known.push_back(workload.name);
  Selection selection;
  for (const std::string& name : names.empty() ? known : names) {
    require_known("workload", name, known);
    const Workload* workload = &*std::ranges::find(workloads(), name, &Workload::name);
    if (!contains(selection, workload) && !(names.empty() && workload->needs_kernel))
      selection.push_back(workload);
  }
  return selection;
}

bool is_named(const user::Source& source, const std::string& name) {
  return name == "user" || name == source.variant;
}

void require_variant(const std::string& name, const Selection& selection, const Sources& sources) {
  std::vector<std::string> known;
  for (const auto& source : sources) {
    if (is_named(*source, name)) return;
    known.push_back(source->variant);
  }
  if (name.starts_with("user") && sources.empty())
    throw UsageError(fmt::format("'{}' is for your own kernel; add --kernel", name));
  for (const Workload& workload : workloads()) {
    for (const VariantInfo& variant : workload.variants) {
      if (!contains(known, variant.name)) known.push_back(variant.name);
    }
  }
  require_known("variant", name, known);
  if (std::ranges::none_of(selection,
                           [&](const Workload* workload) { return has_variant(*workload, name); })) {
    throw UsageError(
        fmt::format("'{}' is not a variant of {}; see photofinish list", name, names_of(selection)));
  }
}

/// Who races, in the words of the command line.
struct Field {
  std::vector<std::string> variants;
  std::optional<std::string> baseline;
  std::vector<Block> blocks;
  Sources sources;
};

std::vector<Entry> entries_for(const Workload& workload, const Field& field) {
  std::vector<Entry> entries;
  for (std::size_t i = 0; i < workload.variants.size(); ++i) {
    const VariantInfo& variant = workload.variants[i];
    const auto mentions = std::max<std::ptrdiff_t>(std::ranges::count(field.variants, variant.name),
                                                   field.baseline == variant.name ? 1 : 0);
    for (int copy = 1; copy <= std::max<std::ptrdiff_t>(mentions, field.variants.empty() ? 1 : 0); ++copy) {
      Entry entry{i, variant, mentions > 0};
      if (copy > 1) entry.info.name += fmt::format("#{}", copy);
      // Like with like: the naive kernel takes the block that a user's kernel has by default.
      if (variant.name == "gpu-naive" && !field.sources.empty()) entry.info.block = user::default_block;
      if (!variant.block || field.blocks.empty()) {
        entries.push_back(entry);
        continue;
      }
      for (const Block block : field.blocks) {
        entry.info.block = block;
        entries.push_back(entry);
      }
    }
  }
  return entries;
}

/// Every kernel races, unless --variants picks among them.
std::vector<Entry> kernel_entries(const Field& field) {
  const auto picked = [&](const auto& source) {
    return std::ranges::any_of(field.variants,
                               [&](const std::string& name) { return is_named(*source, name); });
  };
  std::vector<Entry> entries;
  for (const auto& source : field.sources) {
    const bool named = picked(source) || field.baseline == source->variant;
    if (!named && std::ranges::any_of(field.sources, picked)) continue;
    for (const Block block : field.blocks.empty() ? std::vector{user::default_block} : field.blocks) {
      entries.push_back({0,
                         {source->variant, Processor::gpu, "", block},
                         named,
                         std::make_shared<user::Build>(user::Build{source})});
    }
  }
  return entries;
}

Field read_field(const Options& options, Selection& selection) {
  Field field{.baseline = options.text("--baseline"), .sources = read_sources(options, selection)};
  if (field.baseline == "user" && !field.sources.empty()) field.baseline = field.sources.front()->variant;
  if (const auto text = options.text("--variants")) field.variants = split_list("--variants", *text);
  if (const auto text = options.text("--block")) field.blocks = parse_blocks(*text);
  for (const std::string& name : field.variants) require_variant(name, selection, field.sources);

  // A workload with none of the variants drops out, unless it was named.
  std::erase_if(selection, [&](const Workload* workload) {
    const auto has = [&](const std::string& name) { return has_variant(*workload, name); };
    if (field.variants.empty() || !field.sources.empty() || std::ranges::any_of(field.variants, has))
      return false;
    if (options.names.empty()) return true;
    throw UsageError(fmt::format("{} has none of those --variants; see photofinish list", workload->name));
  });
  if (field.baseline) require_variant(*field.baseline, selection, field.sources);

  const auto takes_block = [&](const Workload* workload) {
    return std::ranges::any_of(entries_for(*workload, field),
                               [](const Entry& entry) { return entry.info.block.has_value(); });
  };
  if (!field.blocks.empty() && field.sources.empty() && std::ranges::none_of(selection, takes_block)) {
    throw UsageError(
        "--block applies to none of these variants; leave it out, or add gpu-naive or gpu-tiled");
  }
  return field;
}

Conditions read_conditions(const Options& options) {
  for (const auto& [first, second] : {std::pair("--iterations", "--max-time"),
                                      {"--profile", "--iterations"},
                                      {"--profile", "--max-time"}}) {
    if (options.has(first) && options.has(second)) {
      throw UsageError(fmt::format("{} and {} contradict each other; give one of them", first, second));
    }
  }
  Conditions conditions{.profile = options.has("--profile")};
  conditions.stopping.iterations = whole_number(options, "--iterations", 1, 100'000'000);
  if (const auto seconds = real_number(options, "--max-time", 0.01, 3600))
    conditions.stopping.budget_ns = *seconds * 1e9;
  if (choice(options, "--cache", {"cold", "warm"}) == "warm") conditions.cache = CacheState::warm;
  if (choice(options, "--host-memory", {"pinned", "pageable"}) == "pageable")
    conditions.host_memory = HostMemory::pageable;
  conditions.seed =
      whole_number(options, "--seed", 0, std::numeric_limits<std::uint64_t>::max()).value_or(conditions.seed);
  return conditions;
}

}  // namespace

bool PlannedCase::uses(Processor side) const {
  return std::ranges::any_of(entries, [&](const Entry& entry) { return entry.info.side == side; });
}

Plan make_plan(const Options& options) {
  Selection selection = select_workloads(options.names);
  const bool named = !options.names.empty();
  const Field field = read_field(options, selection);

  const std::vector<Size> sizes =
      options.has("--size") ? parse_sizes(options.text("--size").value()) : std::vector<Size>();
  const bool one_kind = std::ranges::all_of(
      selection, [&](const Workload* workload) { return workload->dimensions == selection[0]->dimensions; });

  Plan plan{.conditions = read_conditions(options),
            .threads = thread_count(options),
            .device = device_number(options)};
  Request common = read_request(options, selection);
  common.seed = plan.conditions.seed;
  if (selection.front()->needs_kernel)
    common.reference = plan.reference = std::make_shared<user::Reference>();
  const std::vector<Entry> kernels = kernel_entries(field);
  plan.notices = conversions(common, selection);
  for (const Workload* workload : selection) {
    for (const Request& request : requests_for(*workload, common, sizes, named || one_kind)) {
      PlannedCase planned{workload->name, workload->plan(request), entries_for(*workload, field)};
      planned.details.params.cache = plan.conditions.cache;
      planned.details.params.host_memory = plan.conditions.host_memory;
      planned.entries.insert(planned.entries.end(), kernels.begin(), kernels.end());
      const auto is_baseline = [&](const Entry& entry) { return entry.info.name == field.baseline; };
      if (std::ranges::any_of(planned.entries, is_baseline)) planned.baseline = field.baseline;
      plan.cases.push_back(std::move(planned));
    }
  }
  return plan;
}

void require_room(const PlannedCase& planned, const Sides& sides) {
  const auto refuse = [&](const std::string& why) {
    throw UsageError(fmt::format("{} {}: {}; choose a smaller --size", planned.workload,
                                 planned.details.params.size, why));
  };
  const auto require = [&](const Side& side, const char* name, double needed) {
    const auto free = static_cast<double>(side.available_bytes());
    if (needed > free)
      refuse(fmt::format("needs {} of {} memory, and {} is free", format_bytes(needed), name,
                         format_bytes(free)));
  };
  const Footprint& needs = planned.details.footprint;
  constexpr double library_bytes = 100e6;
  const double arena = needs.operands + needs.scratch + library_bytes;
  const bool gpu = sides.gpu != nullptr && planned.uses(Processor::gpu);
  if (gpu) require(*sides.gpu, "GPU", arena);
  // The originals; and for a GPU a copy to check, a pinned one and a pageable one.
  const double copies = gpu ? 4 : 1;
  require(*sides.cpu, "host",
          copies * needs.operands + needs.reference + (planned.uses(Processor::cpu) ? arena : 0));
  if (planned.details.over_limit) refuse(*planned.details.over_limit);
}

}  // namespace photofinish
