// NVIDIA's libraries for tools, which come with the toolkit. CUPTI watches a program's CUDA calls and
// kernels, and the Sanitizer API patches its machine code.
#pragma once

#include <filesystem>

namespace photofinish {

/// Each throws a UsageError that says how to get it.
std::filesystem::path find_cupti();
std::filesystem::path find_sanitizer_api();

}  // namespace photofinish
