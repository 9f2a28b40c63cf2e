// Adding, transposing and summing arrays of floats, which start at multiples of 64 bytes.
#pragma once

#include "cpu/threads.hpp"

namespace photofinish::cpu {

void add_plain(const float* a, const float* b, float* c, int n, Threads threads);
void add_tuned(const float* a, const float* b, float* c, int n);

/// `rows` and `columns` are those of `in`, which has fewer than 2^31 elements.
void transpose_plain(const float* in, float* out, int rows, int columns, Threads threads);
void transpose_tuned(const float* in, float* out, int rows, int columns);

float reduce_plain(const float* in, int n, Threads threads);
float reduce_tuned(const float* in, int n);

}  // namespace photofinish::cpu
