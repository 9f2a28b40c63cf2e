// kernels/CMakeLists.txt gives this file -G.
#include "kernels/pitfalls/product.cuh"

#ifndef __CUDACC_DEBUG__
#error "this file shows what -G costs, and must be compiled with it"
#endif

namespace photofinish::kernels {

void debug_product(const float* a, const float* b, float* c, int size, Stream stream) {
  launch_textbook_product(a, b, c, size, Neighbours::along_a_row, stream);
}

}  // namespace photofinish::kernels
