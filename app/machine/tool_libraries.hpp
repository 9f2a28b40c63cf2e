// NVIDIA's libraries that come with the toolkit, and that we load only when they are needed. CUPTI watches a
// program's CUDA calls and kernels, the Sanitizer API patches its machine code, and nvJPEG decodes.
#pragma once

#include <filesystem>

namespace photofinish {

/// Each throws a UsageError that says how to get it.
std::filesystem::path find_cupti();
std::filesystem::path find_sanitizer_api();
std::filesystem::path find_nvjpeg(int version);

}  // namespace photofinish
