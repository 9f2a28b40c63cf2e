// Seeded random cases of every workload, awkward ones included, for CPU and GPU tests alike.
#pragma once

#include <string>
#include <vector>

#include "app/workloads/workload.hpp"

namespace photofinish::test {

const Workload& workload_named(const std::string& name);
std::vector<std::string> workload_names();

/// The same awkward cases every time, and then `random_count` drawn at random.
std::vector<Request> test_requests(const Workload& workload, int random_count);

std::string describe(const Request& request);

}  // namespace photofinish::test
