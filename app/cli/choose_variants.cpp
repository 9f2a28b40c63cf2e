#include "app/cli/choose_variants.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/cli/against.hpp"
#include "app/cli/choose_workloads.hpp"
#include "app/engine/5_results/saved_files.hpp"
#include "app/record/ladder.hpp"
#include "app/record/params.hpp"
#include "app/support/text.hpp"
#include "app/user/kernels/scope.hpp"

namespace photofinish {
namespace {

bool contains(const std::vector<std::string>& names, const std::string& name) {
  return std::ranges::count(names, name) > 0;
}

/// A user's workload may have any names for its variants.
bool has_ladder(const DeclaredCase& declared) {
  return !declared.users_code && declared.workload == "matmul";
}

void add_variant_names(const std::vector<DeclaredCase>& cases, std::vector<std::string>& names) {
  for (const DeclaredCase& each : cases) {
    for (const detail::VariantSpec& variant : each.variants) {
      if (!contains(names, variant.name)) names.push_back(variant.name);
    }
    if (has_ladder(each)) names.emplace_back("ladder");
  }
}

}  // namespace

VariantChoice::VariantChoice(const RunOptions& options, const user::KernelRequest& kernels)
    : options_(options),
      keep_going_(kernels.keep_going),
      names_(options.variants),
      baseline_(options.baseline) {
  // "user" stands for every kernel, and a tuned kernel's name for all its rows; as the baseline, for the
  // first.
  for (const user::KernelSource& source : kernels.sources) {
    kernels_.push_back(source.variant());
    for (const std::string& name : {std::string("user"), source.kernel}) {
      if (baseline_ == name) baseline_ = source.variant();
      if (!contains(options.variants, name)) continue;
      std::erase(names_, name);
      names_.push_back(source.variant());
    }
  }
}

void VariantChoice::require_names_in(const std::vector<DeclaredCase>& cases) const {
  std::vector<std::string> here = kernels_;
  add_variant_names(cases, here);
  std::vector<std::string> asked = names_;
  if (baseline_) asked.push_back(*baseline_);
  if (baseline_ == "ladder" && std::ranges::any_of(cases, has_ladder))
    throw UsageError("--baseline takes one variant; name a rung of the ladder, such as gpu-naive");
  for (const std::string& name : asked) {
    if (contains(here, name)) continue;
    if (name.starts_with("user") && kernels_.empty())
      throw UsageError(fmt::format("'{}' is for your own kernel; add --kernel", name));
    std::vector<std::string> anywhere = here;
    if (!cases.front().users_code) add_variant_names(default_cases(*options_.catalogue), anywhere);
    require_known("variant", name, anywhere);
    throw UsageError(
        fmt::format("'{}' is not a variant of {}; see photofinish list", name, workloads_of(cases)));
  }
}

void VariantChoice::add_rows(Variant variant, const DeclaredCase& declared,
                             std::vector<Variant>& rows) const {
  // Like with like: the naive kernel takes the block that a user's kernel has by default.
  if (variant.name == "gpu-naive" && variant.block && !kernels_.empty())
    variant.block = user::CallScope(declared).default_block();
  if (!variant.block || options_.blocks.empty()) return rows.push_back(variant);
  for (const Block block : options_.blocks) rows.emplace_back(variant).block = block;
}

std::vector<Variant> VariantChoice::rows(const DeclaredCase& declared, std::vector<Variant> kernels) const {
  const std::vector<std::string> names = has_ladder(declared) ? with_ladder_spelt_out(names_) : names_;
  const bool places_kernels = !kernels_.empty() && param_text(declared.params, "precision") == "fp32";
  std::vector<Variant> rows;
  for (Variant& variant : declared_variants(declared)) {
    const std::string name = variant.name;
    const Rung* rung = has_ladder(declared) ? rung_named(name) : nullptr;
    const bool by_default = rung == nullptr ? !variant.only_if_named : rung->always_races || places_kernels;
    variant.named = contains(names, name) || contains(names, without_old(name)) || baseline_ == name;
    if (variant.named || (names.empty() && by_default)) add_rows(variant, declared, rows);
    for (int copy = 2; copy <= std::ranges::count(names, name); ++copy) {
      variant.name = fmt::format("{}#{}", name, copy);
      add_rows(variant, declared, rows);
    }
  }
  // Every kernel races, unless --variants picks among them.
  const bool picks = std::ranges::find_first_of(kernels_, names_) != kernels_.end();
  for (Variant& kernel : kernels) {
    const bool asked_for = contains(names_, kernel.name) || contains(names_, without_old(kernel.name)) ||
                           baseline_ == kernel.name;
    // Among many, one that can run nowhere is no cause to refuse them all.
    kernel.named = asked_for && !keep_going_ && !kernel.kernel.value().tuning;
    if (asked_for || !picks) rows.push_back(std::move(kernel));
  }
  for (Variant& row : rows) {
    const bool several = std::ranges::count(rows, row.name, &Variant::name) > 1;
    row.file_stem = as_file_name(several ? row.name + "-" + row.blank_result().block.value_or("") : row.name);
  }
  return rows;
}

}  // namespace photofinish
