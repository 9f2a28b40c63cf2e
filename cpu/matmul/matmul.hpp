// C = A · B on the CPU, for any shape.
#pragma once

#include <cstddef>
#include <span>

#include "cpu/threads.hpp"
#include "operators/shapes.hpp"

namespace photofinish::cpu {

void matmul_plain(std::span<const float> a, std::span<const float> b, std::span<float> c, MatmulShape shape,
                  Threads threads);

/// `scratch` is aligned to 64 bytes and holds matmul_tuned_scratch() floats.
void matmul_tuned(std::span<const float> a, std::span<const float> b, std::span<float> c, MatmulShape shape,
                  std::span<float> scratch);
std::size_t matmul_tuned_scratch();

}  // namespace photofinish::cpu
