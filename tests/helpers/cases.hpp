// Seeded random cases of every workload, awkward ones included, for CPU and GPU tests alike.
#pragma once

#include <string>
#include <vector>

#include "app/workloads/workload.hpp"

namespace photofinish::test {

inline constexpr std::array precisions{"fp32", "fp64", "bf16"};

const Workload& workload_named(const std::string& name);
std::vector<std::string> workload_names();

/// The same awkward cases every time, and then `random_count` drawn at random.
std::vector<Request> test_requests(const Workload& workload, int random_count);

/// Whether a variant exists at this precision, and on this card.
bool has_form(const std::string& variant, const Request& request, CodePath path = {});

std::string describe(const Request& request);

}  // namespace photofinish::test
