#include "app/cli/plan.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

#include "app/cli/values.hpp"
#include "app/support/errors.hpp"
#include "app/support/text.hpp"
#include "app/support/units.hpp"
#include "app/workloads/image/image.hpp"

namespace photofinish {
namespace {

using Selection = std::vector<const Workload*>;

bool contains(const auto& range, const auto& value) {
  return std::ranges::find(range, value) != std::ranges::end(range);
}

bool has_variant(const Workload& workload, const std::string& name) {
  return std::ranges::count(workload.variants, name, &VariantInfo::name) > 0;
}

std::string names_of(const Selection& selection) {
  std::vector<std::string> names;
  for (const Workload* workload : selection) names.push_back(workload->name);
  return fmt::format("{}", fmt::join(names, ", "));
}

Selection select_workloads(const std::vector<std::string>& names) {
  std::vector<std::string> known;
  for (const Workload& workload : workloads()) known.push_back(workload.name);
  Selection selection;
  for (const std::string& name : names.empty() ? known : names) {
    require_known("workload", name, known);
    const Workload* workload = &*std::ranges::find(workloads(), name, &Workload::name);
    if (!contains(selection, workload)) selection.push_back(workload);
  }
  return selection;
}

void require_variant(const std::string& name, const Selection& selection) {
  std::vector<std::string> known;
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

void require_options_fit(const Options& options, const Selection& selection) {
  for (const Workload& any : workloads()) {
    for (const std::string& option : any.options) {
      const auto takes = [&](const Workload* workload) { return contains(workload->options, option); };
      if (options.has(option) && std::ranges::none_of(selection, takes)) {
        throw UsageError(fmt::format("{} does not apply to {}; leave it out, or run {}", option,
                                     names_of(selection), any.name));
      }
    }
  }
}

/// Who races, in the words of the command line.
struct Field {
  std::vector<std::string> variants;
  std::optional<std::string> baseline;
  std::vector<Block> blocks;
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

Field read_field(const Options& options, Selection& selection) {
  Field field{.baseline = options.text("--baseline")};
  if (const auto text = options.text("--variants")) field.variants = split_list("--variants", *text);
  if (const auto text = options.text("--block")) field.blocks = parse_blocks(*text);
  for (const std::string& name : field.variants) require_variant(name, selection);

  // A workload with none of the variants drops out, unless it was named.
  std::erase_if(selection, [&](const Workload* workload) {
    const auto has = [&](const std::string& name) { return has_variant(*workload, name); };
    if (field.variants.empty() || std::ranges::any_of(field.variants, has)) return false;
    if (options.names.empty()) return true;
    throw UsageError(fmt::format("{} has none of those --variants; see photofinish list", workload->name));
  });
  if (field.baseline) require_variant(*field.baseline, selection);

  const auto takes_block = [&](const Workload* workload) {
    return std::ranges::any_of(entries_for(*workload, field),
                               [](const Entry& entry) { return entry.info.block.has_value(); });
  };
  if (!field.blocks.empty() && std::ranges::none_of(selection, takes_block)) {
    throw UsageError(
        "--block applies to none of these variants; leave it out, or add gpu-naive or gpu-tiled");
  }
  return field;
}

/// The sizes that fit a workload, or just its default.
std::vector<std::optional<Size>> sizes_for(const Workload& workload, const std::vector<Size>& sizes,
                                           bool strict) {
  std::vector<std::optional<Size>> fitting;
  for (const Size& size : sizes) {
    const Size full = size.size() == 1 ? Size(workload.dimensions, size[0]) : size;
    if (full.size() == workload.dimensions) {
      if (!contains(fitting, full)) fitting.emplace_back(full);
    } else if (strict) {
      throw UsageError(fmt::format("--size {} does not fit {}; write it as N or {}", fmt::join(size, "x"),
                                   workload.name, workload.dimensions == 3 ? "MxNxK" : "WxH"));
    }
  }
  if (fitting.empty()) fitting.emplace_back();
  return fitting;
}

bool window_fits(const Workload& workload, int window) {
  return window % 2 == 1 && window >= workload.smallest_window && window <= workload.largest_window;
}

/// A window must fit every named workload that has one. Of the others, those that it does not fit keep their
/// own.
void require_window_fits(int window, const Selection& selection, bool named) {
  const bool fits_some = std::ranges::any_of(
      selection, [&](const Workload* workload) { return window_fits(*workload, window); });
  for (const Workload* workload : selection) {
    if (contains(workload->options, "--window") && !window_fits(*workload, window) && (named || !fits_some)) {
      throw UsageError(fmt::format("--window {} does not fit {}; use an odd number from {} to {}", window,
                                   workload->name, workload->smallest_window, workload->largest_window));
    }
  }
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

Request read_request(const Options& options, Plan& plan) {
  Request request{.window = small_number(options, "--window", 0, max_dimension),
                  .sigma = real_number(options, "--sigma", -1e300, 1e300),
                  .precision = choice(options, "--precision", {"fp32"}),
                  .seed = plan.conditions.seed};
  if (const auto channels = choice(options, "--channels", {"1", "3"}))
    request.channels = std::stoi(*channels);
  if (const auto path = options.text("--image")) {
    request.image = std::make_shared<const UserImage>(read_image(*path));
    if (const auto& conversion = request.image->conversion)
      plan.notices.push_back(request.image->name + ": " + *conversion);
  }
  return request;
}

}  // namespace

bool PlannedCase::uses(Processor side) const {
  return std::ranges::any_of(entries, [&](const Entry& entry) { return entry.info.side == side; });
}

Plan make_plan(const Options& options) {
  Selection selection = select_workloads(options.names);
  const bool named = !options.names.empty();
  const Field field = read_field(options, selection);
  require_options_fit(options, selection);
  const std::vector<Size> sizes =
      options.has("--size") ? parse_sizes(options.given.at("--size")) : std::vector<Size>();
  const bool one_kind = std::ranges::all_of(
      selection, [&](const Workload* workload) { return workload->dimensions == selection[0]->dimensions; });

  Plan plan{.conditions = read_conditions(options),
            .threads = thread_count(options),
            .device = device_number(options)};
  const Request common = read_request(options, plan);
  if (common.window) require_window_fits(*common.window, selection, named);
  for (const Workload* workload : selection) {
    Request request = common;
    if (request.window && !window_fits(*workload, *request.window)) request.window.reset();
    for (const std::optional<Size>& size : sizes_for(*workload, sizes, named || one_kind)) {
      request.size = size;
      PlannedCase planned{workload->name, workload->plan(request), entries_for(*workload, field)};
      planned.details.params.cache = plan.conditions.cache;
      planned.details.params.host_memory = plan.conditions.host_memory;
      if (field.baseline && has_variant(*workload, *field.baseline)) planned.baseline = field.baseline;
      plan.cases.push_back(std::move(planned));
    }
  }
  return plan;
}

std::vector<Variant> line_up(const std::vector<Variant>& all, const std::vector<Entry>& entries) {
  std::vector<Variant> variants;
  variants.reserve(entries.size());
  for (const Entry& entry : entries)
    variants.push_back({entry.info, all.at(entry.variant).prepare, entry.named});
  return variants;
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
