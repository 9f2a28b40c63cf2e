// A machine's limits and ceilings, and the program's version.
#pragma once

#include "app/record/record.hpp"

namespace photofinish {

std::string render_cpu(const CpuInfo& cpu, const Estimate& copy_bytes_per_s);
std::string render_gpu(const GpuInfo& gpu, const Estimate& copy_bytes_per_s);
std::string render_version(const Machine& machine);

}  // namespace photofinish
