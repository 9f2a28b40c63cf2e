#include "app/machine/profiler.hpp"

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#else  // A profiler then shows the kernels without the names of their rows.
#define nvtxRangePushA(name) static_cast<void>(name)
#define nvtxRangePop()
#endif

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
