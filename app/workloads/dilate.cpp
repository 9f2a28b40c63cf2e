// The greatest sample of a square window, as cv::dilate.
#include "app/workloads/image/morphology_case.hpp"

namespace photofinish {

void dilate_workload(Case& c) {
  c.summary("The greatest sample of a square; a window of 3 by default");
  declare_morphology(c, true);
}

}  // namespace photofinish
