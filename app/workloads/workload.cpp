#include "app/workloads/workload.hpp"

namespace photofinish {

const std::vector<Workload>& workloads() {
  static const std::vector<Workload> all{matmul_workload(), blur_workload()};
  return all;
}

}  // namespace photofinish
