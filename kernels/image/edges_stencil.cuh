// Three stages in one kernel, so that only the first reads device memory and only the last writes it.
//
// Grey pixels go to shared memory. The blur's stencil then writes its rows to registers, where the Sobel
// stencil reads them, with its neighbours' columns passed between lanes.
#pragma once

#include "kernels/image/blur_stencil.cuh"
#include "kernels/image/gray_tile.cuh"
#include "kernels/image/sobel_stencil.cuh"
#include "operators/edges.hpp"

namespace photofinish::kernels {

template <int Rows, int Warps>
class EdgesStencil : public StripStencil<edges_radius, 1, Border::reflect_101, Rows, Warps> {
 public:
  static constexpr int spare_lanes = 1, blocks_per_sm = 4, inputs_each = 3;
  template <int TileRows, bool Aligned>
  using Tile = GrayTile<TileRows, strip_bytes, edges_radius, Border::reflect_101, Aligned>;

  template <class Strip>
  __device__ __forceinline__ void operator()(const Strip& strip) const {
    uint2 blurred[Rows + 2];
    blur_(StripOf{[&](int y) { return strip.read(y); }, [&](int y, uint2 bytes) { blurred[y] = bytes; }});
    const auto with_neighbours = [&](int y) {
      return PackedRow<strip_bytes, 8>{{0, __shfl_up_sync(whole_warp, blurred[y].y, 1), blurred[y].x,
                                        blurred[y].y, __shfl_down_sync(whole_warp, blurred[y].x, 1), 0}};
    };
    SobelStencil<1, Rows, Warps>()(
        StripOf{with_neighbours, [&](int y, uint2 bytes) { strip.write(y, bytes); }});
  }

 private:
  BlurStencil<2, 1, Rows + 2, Warps> blur_{edges_taps};
};

}  // namespace photofinish::kernels
