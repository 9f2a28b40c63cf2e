// The code of a pipeline's row: its variant of each stage, called in turn.
#pragma once

#include <span>

#include "app/engine/1_case/declared_case.hpp"

namespace photofinish {

using Stages = std::vector<std::shared_ptr<DeclaredCase>>;

/// The stage's variant of that name; or else one that stands in for it; or null.
const detail::VariantSpec* variant_in_stage(const DeclaredCase& stage, const detail::VariantSpec& row);

/// `stage_code` has one set-up for each stage.
detail::SetUp chain_of(const Stages& stages, std::span<const detail::FusedRun> fused,
                       const detail::VariantSpec& row, const std::vector<detail::SetUp>& stage_code);

/// Declares a pipeline's answer, its costs and a variant for each of `rows`, from those of its stages.
void link_stages(Case& c, Buffer<std::uint8_t> output, const Stages& stages,
                 const std::vector<detail::FusedRun>& fused, std::span<const detail::VariantSpec> rows);

}  // namespace photofinish
