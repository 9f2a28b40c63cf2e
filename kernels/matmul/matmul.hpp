// C = A · B in fp32, for any shape. Each file of this folder adds one idea to the one before.
#pragma once

#include "kernels/launch.hpp"
#include "operators/shapes.hpp"

namespace photofinish::kernels {

void matmul_naive(const float* a, const float* b, float* c, MatmulShape shape, Block block, Stream stream);
void matmul_tiled(const float* a, const float* b, float* c, MatmulShape shape, Block block, Stream stream);
void matmul_tuned(const float* a, const float* b, float* c, MatmulShape shape, Stream stream);

}  // namespace photofinish::kernels
