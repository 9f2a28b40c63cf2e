// Faults planted in a right variant, on either side. The engine must refuse every one.
#pragma once

#include "app/machine/sides.hpp"

namespace photofinish::test {

/// Writes one byte in the side's memory, in order with the variant's own work.
using Poke = std::function<void(std::byte* address, std::byte value, Stream stream)>;

/// Plants each fault in the variant of that name, for blur and for matmul at every precision.
void expect_faults_refused(const Sides& sides, const std::string& variant_name, const Poke& poke);

}  // namespace photofinish::test
