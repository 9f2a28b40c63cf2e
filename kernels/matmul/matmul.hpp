// C = A · B, for matrices of at most 2^31 elements each. docs/kernels.md walks through the steps.
//
// Matrices start at multiples of 16 bytes; their rows need not. `scratch` is aligned to 256 bytes.
#pragma once

#include <cstddef>

#include "kernels/common/card_size.hpp"
#include "operators/numbers.hpp"
#include "operators/shapes.hpp"
#include "photofinish/launch.hpp"

namespace photofinish::kernels {

/// These two are for float, double and Bfloat16.
template <class T>
void matmul_naive(const T* a, const T* b, T* c, MatmulShape shape, Block block, Stream stream);
template <class T>
void matmul_tiled(const T* a, const T* b, T* c, MatmulShape shape, Block block, Stream stream);

/// On CUDA cores alone.
void matmul_tuned(const float* a, const float* b, float* c, MatmulShape shape, std::byte* scratch,
                  Stream stream);
std::size_t matmul_tuned_scratch(MatmulShape shape);
/// Of a block of the tiling that it would choose on such a card.
int matmul_tuned_shared_bytes(MatmulShape shape, CardSize card);

/// The rest run on tensor cores, and need code built for at least this architecture.
inline constexpr int tensor_architecture = 800;

void matmul_bf16(const Bfloat16* a, const Bfloat16* b, Bfloat16* c, MatmulShape shape, std::byte* scratch,
                 CodePath path, Stream stream);
std::size_t matmul_bf16_scratch(MatmulShape shape, CodePath path);

/// As exact as fp32, from three fp16 products.
void matmul_tensor(const float* a, const float* b, float* c, MatmulShape shape, std::byte* scratch,
                   CodePath path, Stream stream);
std::size_t matmul_tensor_scratch(MatmulShape shape, CodePath path);

}  // namespace photofinish::kernels
