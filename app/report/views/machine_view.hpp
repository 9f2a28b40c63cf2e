// A machine's limits and ceilings, and the program's version.
#pragma once

#include "app/record/record.hpp"
#include "app/report/document.hpp"

namespace photofinish {

/// A copy's rate, counting what it reads and what it writes.
struct Bandwidth {
  std::string name;
  Estimate bytes_per_s;
};

Document cpu_view(const CpuInfo& cpu, const std::optional<Bandwidth>& copy);
Document gpu_view(const GpuInfo& gpu, const std::optional<Bandwidth>& copy);

/// Both of those, and the build.
Document machine_view(const Record& record);

/// Names and values of all that may differ between two runs of the same case.
using Facts = std::vector<std::pair<std::string, std::string>>;
Facts machine_facts(const Record& record, bool with_gpu);

std::string version_text(const Machine& machine);

}  // namespace photofinish
