#include "app/machine/profiler.hpp"

#include <nvtx3/nvToolsExt.h>

namespace photofinish {

void in_profiler_range(const std::string& name, const std::function<void()>& work) {
  nvtxRangePushA(name.c_str());
  try {
    work();
  } catch (...) {
    nvtxRangePop();
    throw;
  }
  nvtxRangePop();
}

}  // namespace photofinish
