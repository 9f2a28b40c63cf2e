// Symptom: The first pass over a new buffer is several times slower than the second.
//
// Why: A large allocation only reserves addresses. The system finds and clears each page when it is first
// written, and whichever code comes first pays for that. Write to every buffer before timing.
#include <cstring>
#include <memory>

#include "app/pitfalls/catalogue.hpp"

namespace photofinish::pitfalls {

Findings first_touch(OpenMachine& /*machine*/) {
  constexpr std::size_t bytes = 64 << 20;
  using Block = std::array<char, bytes>;
  const auto fill = [](Block* block) {
    std::memset(block, 1, bytes);
    keep(block);
  };
  const Estimate wrong = sample(
      [&] {
        // [wrong]
        const auto buffer = std::make_unique_for_overwrite<Block>();
        return wall_time_ns([&] { fill(buffer.get()); });
        // [end]
      },
      9);
  const Estimate right = sample(
      [&] {
        // [right]
        const auto buffer = std::make_unique_for_overwrite<Block>();
        fill(buffer.get());
        return wall_time_ns([&] { fill(buffer.get()); });
        // [end]
      },
      9);
  return {measured("filling 67 MB, the first time", wrong), measured("the second time", right)};
}

}  // namespace photofinish::pitfalls
