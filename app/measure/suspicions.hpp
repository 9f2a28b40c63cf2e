// Reasons to distrust a case's numbers, read off the numbers themselves.
#pragma once

#include "app/record/record.hpp"

namespace photofinish {

/// What was seen of other work on the machine while a case ran.
struct Company {
  double other_cores = 0;  ///< The average number of this process's cores that something else kept busy.
  bool gpu_shared = false;
};

/// Whether a variant did its arithmetic faster than the measured peak allows.
bool beats_the_peak(const VariantResult& variant);

std::vector<Warning> suspicions(const CaseResult& result, const CpuInfo& cpu, const Company& company);

}  // namespace photofinish
