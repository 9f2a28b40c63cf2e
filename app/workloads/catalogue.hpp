// The built-in workloads. Each file NAME.cpp of this folder is one, and defines `void NAME_workload(Case&)`.
#pragma once

#include "photofinish/photofinish.hpp"

namespace photofinish {

struct Catalogue {
  std::vector<Workload> workloads;
  std::size_t default_race = 0;  ///< So many, from the first, race when none is named.
  bool users_code = false;
};

const Catalogue& built_in_catalogue();

}  // namespace photofinish
