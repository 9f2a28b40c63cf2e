// Gaussian blur of an 8-bit image, equal to OpenCV's.
#pragma once

#include <cstdint>
#include <span>

#include "cpu/threads.hpp"
#include "operators/blur.hpp"

namespace photofinish::cpu {

/// `between` holds one value for each sample.
void blur_plain(std::span<const std::uint8_t> in, std::span<std::uint16_t> between,
                std::span<std::uint8_t> out, ImageShape shape, const BlurTaps& taps, Threads threads);

void blur_tuned(std::span<const std::uint8_t> in, std::span<std::uint8_t> out, ImageShape shape,
                const BlurTaps& taps);

}  // namespace photofinish::cpu
