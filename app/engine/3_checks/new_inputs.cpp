#include "app/engine/3_checks/new_inputs.hpp"

#include <algorithm>
#include <cstring>

#include "app/engine/3_checks/elements.hpp"
#include "app/support/random.hpp"

namespace photofinish {
namespace {

/// A random three quarters of the rows, or of the values, stretched over the whole.
std::vector<std::byte> resampled(const BufferSpec& buffer, ConstBytes values, std::uint64_t seed) {
  const std::size_t pieces = buffer.sides[0] >= 8 ? static_cast<std::size_t>(buffer.sides[0]) : buffer.count;
  const std::size_t piece_bytes = values.size() / pieces;
  const std::size_t first = random_bits(seed, 0) % (pieces / 4 + 1);
  std::vector<std::byte> bytes(values.size());
  for (std::size_t i = 0; i < pieces; ++i)
    std::memcpy(&bytes[i * piece_bytes], &values[(first + 3 * i / 4) * piece_bytes], piece_bytes);
  if (!same_bytes(bytes, values)) return bytes;

  // All equal: scale them.
  with_element_type(buffer.element, [&]<class T>(T) {
    const double factor = 0.5 + random_unit(seed, 1) / 4;
    if constexpr (!std::is_integral_v<T>) {
      for (T& value : view_as<T>(Bytes(bytes))) value = T(static_cast<SumOf<T>>(factor * value));
    }
  });
  return bytes;
}

}  // namespace

BufferValues new_inputs(const LoadedCase& loaded, const InputChange& change, int draw) {
  const DeclaredCase& declared = loaded.declared;
  BufferValues inputs(declared.buffers.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const std::uint64_t seed = random_bits(random_bits(~declared.seed, draw), i);
    if (std::ranges::count(change.buffers, i) == 0) {
      inputs[i].assign(loaded.input(i).begin(), loaded.input(i).end());
    } else if (change.redrawn) {
      inputs[i] = make_input(declared.buffers[i], seed);
    } else {
      inputs[i] = resampled(declared.buffers[i], loaded.input(i), seed);
    }
  }
  return inputs;
}

void vary_small_inputs(std::span<VariantRun> runs) {
  constexpr double most_bytes = 8e6;  // Far more branches than a predictor holds.
  const auto is_on_cpu = [](const VariantRun& run) { return run.racing() && !run.variant.on_gpu; };
  const auto first = std::ranges::find_if(runs, is_on_cpu);
  if (first == runs.end() || first->arena->has_varied_inputs()) return;
  const LoadedCase& loaded = first->race.loaded;
  const DeclaredCase& declared = loaded.declared;
  InputChange change;
  for (std::size_t i = 0; i < declared.buffers.size(); ++i) {
    const bool packed = std::ranges::any_of(runs, [&](const VariantRun& run) {
      return is_on_cpu(run) && std::ranges::count(run.prepared.inputs_read, i) > 0;
    });
    if (declared.buffers[i].is_read() && declared.buffers[i].seeded && !packed) change.buffers.push_back(i);
  }
  const double count = std::min(most_bytes / std::max(declared.input_bytes(), 1.0),
                                static_cast<double>(first->arena->cache_use().buffer_sets));
  if (!declared.users_code || change.buffers.empty() || count < 2) return;
  std::vector<BufferValues> inputs(static_cast<std::size_t>(count));
  // Negative, as the later checks use draws from 0 up.
  for (std::size_t i = 0; i < inputs.size(); ++i)
    inputs[i] = new_inputs(loaded, change, -1 - static_cast<int>(i));
  first->arena->vary_inputs(std::move(inputs));
}

}  // namespace photofinish
