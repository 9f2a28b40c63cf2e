// Takes the place of the gpu folder in a build without the CUDA toolkit.
#include "app/user/kernels/kernel_launch.hpp"

namespace photofinish::user {

detail::Function load_kernel(const KernelLaunch& /*launch*/, Stream /*stream*/) {
  throw Unavailable("this build has no CUDA");
}

void launch_on_copies(const KernelLaunch& launch, const BufferValues& /*buffers*/) {
  load_kernel(launch, nullptr);
}

}  // namespace photofinish::user
