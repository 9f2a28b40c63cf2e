// New inputs, which no variant has seen.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "app/engine/variant_run.hpp"

namespace photofinish {

/// Which inputs get new values, and how.
struct InputChange {
  std::vector<std::size_t> buffers;
  /// Drawn with another seed, so as valid as the originals. Otherwise the originals are resampled, which
  /// keeps their range and order, but may break another of the workload's rules.
  bool redrawn = true;

  auto operator<=>(const InputChange&) const = default;
};

/// All the case's inputs, with that change. Each `draw` gives other values.
BufferValues new_inputs(const LoadedCase& loaded, const InputChange& change, int draw);

/// Gives each buffer set of a user's small CPU case its own inputs. On one input, the branch predictor would
/// memorise a sort, and make it several times too fast.
void vary_small_inputs(std::span<VariantRun> runs);

}  // namespace photofinish
