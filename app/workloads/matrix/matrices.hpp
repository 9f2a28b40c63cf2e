// Making and saving matrices.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <vector>

namespace photofinish {

/// Uniform between -1 and 1. Each `which` gives another matrix for the same seed.
std::vector<float> random_matrix(int rows, int columns, std::uint64_t seed, int which);

/// In NumPy's format, version 1.0.
void save_npy(const std::filesystem::path& path, std::span<const float> values, int rows, int columns);

}  // namespace photofinish
