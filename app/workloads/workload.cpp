#include "app/workloads/workload.hpp"

namespace photofinish {

const std::vector<Workload>& workloads() {
  static const std::vector<Workload> all{
      matmul_workload(), gray_workload(),     blur_workload(),   convolve_workload(), sobel_workload(),
      median_workload(), equalize_workload(), resize_workload(), edges_workload(),    custom_workload()};
  return all;
}

}  // namespace photofinish
