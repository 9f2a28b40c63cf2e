// A whole job in Python, in KernelBench's form, as a workload.
#pragma once

#include <filesystem>
#include <optional>
#include <photofinish/photofinish.hpp>
#include <string>
#include <vector>

#include "app/engine/observer.hpp"

namespace photofinish::user {

struct PythonJob {
  std::filesystem::path path;
  std::vector<std::string> solutions;  ///< More files with a ModelNew.
  std::optional<double> tolerance;     ///< For those rows.
};

/// The observer must outlive it.
Workload python_workload(const PythonJob& job, Observer& observer);

}  // namespace photofinish::user
