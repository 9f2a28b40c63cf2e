// The one next step that a case's figures support.
#pragma once

#include "app/report/findings/standings.hpp"

namespace photofinish {

struct Advice {
  std::string step;      ///< Such as "keep the data on the card".
  std::string evidence;  ///< The figures that back it.
};

/// For the job as a whole. None where the figures back nothing.
std::optional<Advice> advise(const CaseResult& result, const Machine& machine);

/// For one GPU kernel, transfers aside.
Advice advise_on_kernel(const Finisher& subject, const CaseResult& result, const Machine& machine);

/// The most demanding of the kernels that a variant launched with its block. None if it launched none.
std::optional<Launch> main_launch(const VariantResult& variant);

}  // namespace photofinish
