#include "kernels/image/edges_stencil.cuh"
#include "kernels/image/image.hpp"

namespace photofinish::kernels {

void edges_tuned(const uint8_t* in, uint8_t* out, ImageShape shape, Stream stream) {
  launch_strips(EdgesStencil<10, 4>(), in, out, shape, stream);
}

}  // namespace photofinish::kernels
