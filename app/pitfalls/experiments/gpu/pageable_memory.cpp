// Symptom: Transfers run at a fraction of the link's speed.
//
// Why: The card can only fetch from memory that is locked in place. From ordinary memory, such as a
// std::vector or a cv::Mat, the driver first copies each piece to a locked buffer of its own. Allocate with
// cudaMallocHost, once, and reuse the buffer.
#include <algorithm>

#include "app/pitfalls/gpu/bench.hpp"
#include "app/support/random_matrix.hpp"

namespace photofinish::pitfalls {

Findings pageable_memory(OpenMachine& /*machine*/) {
  const std::vector<float> values = random_matrix(4096, 4096, seed, 0);
  const DeviceBuffer<float> device(values.size());
  const std::size_t bytes = device.span().size_bytes();
  const auto rate = [&](void* to, const void* from) {
    return divide(1e9 * static_cast<double>(bytes), sample([&] {
                    const double start = wall_ns();
                    check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
                    check(cudaDeviceSynchronize());  // From pageable memory, the call returns before the last
                                                     // piece has arrived.
                    return wall_ns() - start;
                  }));
  };
  // [wrong]
  std::vector<float> pageable(values.size());
  // [end]
  // [right]
  const gpu::PinnedBuffer<float> pinned(values.size());  // cudaMallocHost
  // [end]
  std::ranges::copy(values, pageable.data());
  std::ranges::copy(values, pinned.data());
  return {measured("67 MB up, from pageable memory", rate(device.data(), pageable.data()), "B/s"),
          measured("from pinned memory", rate(device.data(), pinned.data()), "B/s"),
          {measured("down, to pageable memory", rate(pageable.data(), device.data()), "B/s"),
           measured("down, to pinned memory", rate(pinned.data(), device.data()), "B/s")}};
}

}  // namespace photofinish::pitfalls
