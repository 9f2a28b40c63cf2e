#include "cpu/image/blur.hpp"
#include "cpu/image/window_loops.hpp"

namespace photofinish::cpu {

void blur_plain(std::span<const std::uint8_t> in, std::span<std::uint16_t> between,
                std::span<std::uint8_t> out, ImageShape shape, const BlurTaps& taps, Threads threads) {
  blur_passes(in.data(), between.data(), out.data(), taps, [&](const auto& pass, const auto* from, auto* to) {
    apply_plain(pass, from, to, shape, threads);
  });
}

}  // namespace photofinish::cpu
