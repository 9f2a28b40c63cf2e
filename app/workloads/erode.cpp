// The least sample of a square window, as cv::erode.
#include "app/workloads/image/morphology_case.hpp"

namespace photofinish {

void erode_workload(Case& c) {
  c.summary("The least sample of a square; a window of 3 by default");
  declare_morphology(c, false);
}

}  // namespace photofinish
