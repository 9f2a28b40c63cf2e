// Asks the card which of the executable's builds it runs.
#include <cuda_runtime.h>

#include "kernels/probes/probes.hpp"

namespace photofinish::kernels {
namespace {

__global__ void write_code_path([[maybe_unused]] CodePath* path) {
#if defined(__CUDA_ARCH_FEAT_SM90_ALL)
  *path = {__CUDA_ARCH__, true};
#elif defined(__CUDA_ARCH__)
  *path = {__CUDA_ARCH__, false};
#endif
}

}  // namespace

void report_code_path(CodePath* path, Stream stream) { write_code_path<<<1, 1, 0, stream>>>(path); }

}  // namespace photofinish::kernels
