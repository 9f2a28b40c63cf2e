// Symptom: A copy kernel moves more bytes a second than the card's memory can.
//
// Why: A timing loop that uses the same small buffers every time finds them in the L2 cache, and never
// reaches memory. Rotate over buffers that together are several times the cache, unless the real job also
// finds its data there.
#include "app/pitfalls/gpu/bench.hpp"
#include "app/support/random_matrix.hpp"
#include "app/support/units.hpp"

namespace photofinish::pitfalls {

Findings warm_cache(OpenMachine& machine) {
  const Bench bench(machine);
  cudaStream_t stream = bench.stream;
  constexpr int sets = 16;
  const auto values =
      static_cast<int>(round_up<std::size_t>(bench.card.cache_bytes / 5 / sizeof(float), 256));
  const std::size_t bytes = values * sizeof(float);
  const auto source = gpu::upload<float>(random_matrix(sets, values, seed, 0), stream);
  const DeviceBuffer<std::byte> target(sets * bytes);
  const std::byte* from = std::as_bytes(source.span()).data();
  std::byte* to = target.data();
  const Estimate wrong = bench.kernel_ns([&] {
    // [wrong]
    for (int i = 0; i < sets; ++i) {
      kernels::copy_bytes(from, to, bytes, stream);
    }
    // [end]
  });
  const Estimate right = bench.kernel_ns([&] {
    // [right]
    for (int i = 0; i < sets; ++i) {
      kernels::copy_bytes(from + i * bytes, to + i * bytes, bytes, stream);
    }
    // [end]
  });
  const double moved = 2e9 * static_cast<double>(target.size());
  Findings findings{measured("the same " + format_bytes(static_cast<double>(bytes)) + " every time",
                             divide(moved, wrong), "B/s"),
                    measured("16 buffers in turn", divide(moved, right), "B/s"),
                    {{"the memory's theoretical peak", bench.card.bus_bytes_per_s(), "B/s"}}};
  findings.gaps = {{findings.wrong, findings.details.front(), 1}};
  return findings;
}

}  // namespace photofinish::pitfalls
