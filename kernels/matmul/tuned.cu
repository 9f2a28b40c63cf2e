// Chooses the register tiling for a shape. Large tiles reuse more; small ones keep every multiprocessor busy.
#include <algorithm>
#include <array>

#include "kernels/matmul/matmul.hpp"
#include "kernels/matmul/register_tiles.cuh"
#include "kernels/matmul/sum_parts.cuh"

namespace photofinish::kernels {
namespace {

struct Choice : Schedule {
  void (*launch)(const float*, const float*, float*, MatmulShape, Parts, Stream);
  int shared_bytes;
};

template <class Tiling>
Choice choice(MatmulShape shape, CardSize card, double products_per_ns) {
  constexpr double outputs_per_ns = 12;
  const TileModel model{Tiling::rows,
                        Tiling::columns,
                        Tiling::depth,
                        Tiling::threads / warp_size,
                        card.blocks_that_fit(Tiling::shared_bytes, Tiling::blocks_per_sm),
                        products_per_ns,
                        Tiling::rows * Tiling::columns / outputs_per_ns};
  return {best_schedule(shape, model, card.multiprocessors), launch_register_tiles<Tiling>,
          Tiling::shared_bytes};
}

Choice choose(MatmulShape shape, CardSize card = card_size()) {
  const std::array choices{choice<RegisterTiling<128, 128, 16, 8, 8, 3, 2>>(shape, card, 204),
                           choice<RegisterTiling<64, 128, 16, 8, 8, 3, 3>>(shape, card, 205),
                           choice<RegisterTiling<64, 64, 16, 8, 4, 3, 4>>(shape, card, 182),
                           choice<RegisterTiling<32, 64, 16, 4, 4, 3, 4>>(shape, card, 160)};
  return std::ranges::min(choices, {}, &Choice::estimate_ns);
}

}  // namespace

int matmul_tuned_shared_bytes(MatmulShape shape, CardSize card) { return choose(shape, card).shared_bytes; }

std::size_t matmul_tuned_scratch(MatmulShape shape) {
  return choose(shape).parts.partial_sums(shape) * sizeof(float);
}

void matmul_tuned(const float* a, const float* b, float* c, MatmulShape shape, std::byte* scratch,
                  Stream stream) {
  const Choice best = choose(shape);
  auto* partial_sums = reinterpret_cast<float*>(scratch);
  best.launch(a, b, best.parts.count == 1 ? c : partial_sums, shape, best.parts, stream);
  sum_parts(partial_sums, best.parts, Unchanged<float>{c}, shape, stream);
}

}  // namespace photofinish::kernels
