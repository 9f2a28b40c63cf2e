// C = A · B, for matrices of at most 2^31 elements each. docs/kernels.md walks through the steps.
//
// Matrices start at multiples of 16 bytes; their rows need not. `scratch` is aligned to 256 bytes.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/common/card_size.hpp"
#include "operators/numbers.hpp"
#include "operators/shapes.hpp"
#include "photofinish/launch.hpp"

namespace photofinish::kernels {

/// The rungs of the ladder, from the lowest. Two of them are for double, Bfloat16 and Half too.
void matmul_uncoalesced(const float* a, const float* b, float* c, MatmulShape shape, Stream stream);
template <class T>
void matmul_naive(const T* a, const T* b, T* c, MatmulShape shape, Block block, Stream stream);
template <class T>
void matmul_tiled(const T* a, const T* b, T* c, MatmulShape shape, Block block, Stream stream);
void matmul_coarsened(const float* a, const float* b, float* c, MatmulShape shape, Stream stream);
void matmul_register_tile(const float* a, const float* b, float* c, MatmulShape shape, Stream stream);
void matmul_vectorized(const float* a, const float* b, float* c, MatmulShape shape, Stream stream);
void matmul_double_buffered(const float* a, const float* b, float* c, MatmulShape shape, Stream stream);

/// On CUDA cores alone.
void matmul_tuned(const float* a, const float* b, float* c, MatmulShape shape, std::byte* scratch,
                  Stream stream);
std::size_t matmul_tuned_scratch(MatmulShape shape);
/// Of a block of the tiling that it would choose on such a card.
int matmul_tuned_shared_bytes(MatmulShape shape, CardSize card);

/// The rest run on tensor cores, and need code built for at least this architecture.
inline constexpr int tensor_architecture = 800;

/// For the types that tensor cores take as they are: Bfloat16, Half and double.
template <class T>
void matmul_native(const T* a, const T* b, T* c, MatmulShape shape, std::byte* scratch, CodePath path,
                   Stream stream);
template <class T>
std::size_t matmul_native_scratch(MatmulShape shape, CodePath path);

/// How a float becomes a high and a low part that tensor cores take.
enum class FloatSplit : std::uint8_t {
  halves,  ///< In passes before the product, which is then the fastest.
  tf32,    ///< In registers, on the way.
};
FloatSplit best_float_split(MatmulShape shape, CodePath path);

/// As exact as fp32, from three products of those parts.
void matmul_tensor(const float* a, const float* b, float* c, MatmulShape shape, FloatSplit split,
                   std::byte* scratch, CodePath path, Stream stream);
std::size_t matmul_tensor_scratch(MatmulShape shape, FloatSplit split, CodePath path);

}  // namespace photofinish::kernels
