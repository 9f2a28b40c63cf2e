// The kernels that only the pitfalls run. Their matrices are small enough for an int to index.
#pragma once

#include "operators/shapes.hpp"
#include "photofinish/launch.hpp"

namespace photofinish::kernels {

inline constexpr int scaled_columns = 16;

/// Multiplies each row of a matrix by its own factor, with one thread for each value.
void scale_rows(const float* matrix, const float* factors, float* scaled, int rows, Stream stream);

/// Which way neighbouring threads lie in a matrix.
enum class Neighbours : bool { along_a_row, down_a_column };

/// The naive square product, in blocks of 32×32.
void plain_product(const float* a, const float* b, float* c, int size, Neighbours neighbours, Stream stream);

/// The same source with threads along a row, compiled with -G.
void debug_product(const float* a, const float* b, float* c, int size, Stream stream);

/// Counts the 32-byte sectors that the first warp of plain_product() touches for one multiply-add.
void count_sectors(const float* a, const float* b, int size, Neighbours neighbours, int* count,
                   Stream stream);

}  // namespace photofinish::kernels
