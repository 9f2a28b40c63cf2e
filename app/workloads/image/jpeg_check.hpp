// The JPEG standard fixes no decoder's pixels. They round their transforms differently, and most files hold
// colour at half the resolution, which one decoder interpolates and another repeats.
#pragma once

#include "operators/shapes.hpp"
#include "photofinish/types.hpp"

namespace photofinish {

inline constexpr int jpeg_levels = 4;

/// A sample may be off by jpeg_levels, plus as much as the colour changes within two pixels of it. Throws
/// WrongAnswer.
Accuracy judge_decoded(const std::uint8_t* found, const std::uint8_t* right, ImageShape shape);

}  // namespace photofinish
