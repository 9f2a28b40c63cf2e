// A user's own image operation. It has no right answer and no variant, until a --kernel file brings both.
#include "app/workloads/image/image_case.hpp"

namespace photofinish {

void custom_workload(Case& c) {
  c.summary(
      "Your own operation on an image: a --kernel, and in its file a C++ function `reference` that it must "
      "match, which races as cpu-user");
  c.reach(8);  // Its window is not known.
  accept_kernels(c, declare_images(c));
}

}  // namespace photofinish
