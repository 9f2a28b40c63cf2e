#include "app/measure/ceilings.hpp"

#include <algorithm>
#include <cstring>

#include "app/support/errors.hpp"
#include "app/support/random.hpp"

namespace photofinish {
namespace {

double peak_rate(const Peaks& peaks, Arithmetic arithmetic) {
  if (arithmetic == Arithmetic::fp64) return peaks.fp64_flop_per_s.median;
  if (arithmetic == Arithmetic::fp32 || !peaks.tensor_flop_per_s) return peaks.fma_flop_per_s.median;
  return peaks.tensor_flop_per_s->median / (arithmetic == Arithmetic::emulated_fp32 ? 3 : 1);
}

}  // namespace

Estimate measure_copy(Side& side, double bytes_moved, CacheState cache) {
  const auto bytes = static_cast<std::size_t>(std::max(1.0, bytes_moved / 2));
  std::vector<std::uint64_t> words(bytes / sizeof(std::uint64_t) + 1);
#pragma omp parallel for
  for (std::size_t i = 0; i < words.size(); ++i) words[i] = random_bits(0, i);
  const ConstBytes source = std::as_bytes(std::span(words)).first(bytes);

  Job job{.inputs = {source}, .output_bytes = bytes, .variants = side.copiers()};
  job.poison = [&](Bytes output) {
    std::ranges::transform(source, output.begin(), [](std::byte byte) { return ~byte; });
  };
  job.judge = [&](ConstBytes output) {
    if (std::memcmp(output.data(), source.data(), bytes) != 0) throw WrongAnswer("the copy differs");
    return Accuracy{};
  };
  // A count, not a budget, so that the ceiling is measured however slow the machine is.
  const bool gpu = side.processor() == Processor::gpu;
  const double typical_ns = gpu ? 2000 + bytes_moved / 2000 : 20 + bytes_moved / 20;
  const auto iterations = static_cast<std::uint64_t>(std::max(50e6 / typical_ns, 12.0));
  const Conditions conditions{.stopping = {.iterations = iterations}, .cache = cache, .transfers = false};
  for (Variant& variant : job.variants) variant.named = true;

  std::optional<Estimate> fastest;
  const RaceResult result = race(job, {&side, &side}, conditions);
  for (const VariantResult& copier : result.variants) {
    if (copier.timing && (!fastest || copier.timing->time_ns.median < fastest->median)) {
      fastest = copier.timing->time_ns;
    }
  }
  if (!fastest) throw std::runtime_error("could not measure a copy: " + result.variants.front().reason);
  return *fastest;
}

Ceiling ceiling_of(double time_ns, double flops, double copy_ns, const Peaks& peaks, Arithmetic arithmetic) {
  const double peak = peak_rate(peaks, arithmetic);
  const double compute_ns = flops / peak * 1e9;
  const double launch_ns = peaks.empty_call_ns.median;
  const double floor_ns = std::max({compute_ns, copy_ns, launch_ns});
  // Even the smallest copy is a launch and a trip to memory, so a floor near that is not set by bandwidth.
  Bound bound = compute_ns > copy_ns ? Bound::compute : Bound::memory;
  if (floor_ns < 3 * launch_ns) bound = Bound::launch;
  return {bound, floor_ns / time_ns, flops > 0 ? std::optional(peak) : std::nullopt};
}

}  // namespace photofinish
