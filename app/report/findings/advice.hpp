// The next steps that a case's figures support.
#pragma once

#include "app/report/findings/ranking.hpp"

namespace photofinish {

struct Advice {
  std::string step;      ///< Such as "keep the data on the card".
  std::string evidence;  ///< The figures that back it.
};

/// The most rewarding step first, and none that an earlier one rules out. Empty where the figures back
/// nothing.
std::vector<Advice> advise(const CaseResult& result, const Machine& machine);

/// The most demanding of the kernels that a variant launched with its block. None if it launched none.
std::optional<Launch> main_launch(const VariantResult& variant);

}  // namespace photofinish
