// From sizes and parameters to cases. A value applies wherever it fits, and is an error if that is nowhere.
#pragma once

#include "app/cli/choose_workloads.hpp"

namespace photofinish {

struct GivenParam {
  std::string option;  ///< As it was typed: "--window", or "--param window".
  std::vector<std::string> values;
};

/// By name. Those of our own workloads may also be given as options of their own.
std::map<std::string, GivenParam> given_params(const Options& options);

/// The parameters that have options of their own, each once.
std::vector<detail::ParamSpec> param_options(const Catalogue& catalogue);

/// For each workload, each combination of the parameters' values, at each size.
std::vector<DeclaredCase> choose_cases(const Options& options, const std::vector<ChosenWorkload>& workloads,
                                       std::uint64_t seed);

}  // namespace photofinish
