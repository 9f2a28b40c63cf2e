// Takes the place of the gpu folder in a build without the CUDA toolkit.
#include "app/user/kernel_launch.hpp"

namespace photofinish::user {

detail::Function load_kernel(const KernelLaunch& /*launch*/, Stream /*stream*/) {
  throw Unavailable("this build has no CUDA");
}

}  // namespace photofinish::user
