// Symptom: The CPU loop takes no time at all in a release build, whatever its size.
//
// Why: If nothing uses a result, the compiler may leave out the work that makes it. Use the result: check it,
// or hand it to something that the compiler cannot see through.
#include "app/pitfalls/catalogue.hpp"
#include "app/support/random_matrix.hpp"

namespace photofinish::pitfalls {

Findings dead_code(OpenMachine& /*machine*/) {
  const std::vector<float> values = random_matrix(2000, 2000, seed, 0);
  const Estimate wrong = sample([&] {
    // [wrong]
    const double start = wall_ns();
    [[maybe_unused]] float sum = 0;
    for (const float value : values) sum += value * value;
    return wall_ns() - start;
    // [end]
  });
  const Estimate right = sample([&] {
    // [right]
    const double start = wall_ns();
    float sum = 0;
    for (const float value : values) sum += value * value;
    keep(sum);  // An empty asm statement that claims to read it.
    return wall_ns() - start;
    // [end]
  });
  return {measured("4 million squares, sum unused", wrong), measured("sum used", right)};
}

}  // namespace photofinish::pitfalls
