// Chooses the register tiling for a shape. Large tiles reuse more; small ones keep every multiprocessor busy.
#include <algorithm>
#include <array>

#include "kernels/matmul/few_rows.cuh"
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
  const int blocks_per_sm = card.blocks_that_fit(Tiling::shared_bytes, Tiling::blocks_per_sm);
  const TileModel model{Tiling::rows,  Tiling::columns, Tiling::depth,
                        blocks_per_sm, sizeof(float),   products_per_ns};
  return {best_schedule(shape, model, card.multiprocessors), launch_register_tiles<Tiling>,
          Tiling::shared_bytes};
}

Choice choose(MatmulShape shape, CardSize card = card_size()) {
  if (suits_streaming(shape)) return {{streaming_parts(shape, card.multiprocessors)}, launch_streaming, 0};
  const std::array choices{choice<RegisterTiling<128, 128, 16, 8, 8, 3, 2>>(shape, card, 204),
                           choice<RegisterTiling<64, 128, 16, 8, 8, 3, 3>>(shape, card, 203),
                           choice<RegisterTiling<64, 64, 16, 8, 4, 3, 4>>(shape, card, 179),
                           choice<RegisterTiling<32, 64, 16, 4, 4, 3, 4>>(shape, card, 157),
                           choice<RegisterTiling<16, 128, 16, 4, 4, 4, 4>>(shape, card, 153)};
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
