// Three stages in one walk down the image, so that the grey and the blurred rows never leave the L1 cache.
#include "cpu/image/image.hpp"
#include "cpu/image/stages.hpp"
#include "operators/edges.hpp"

namespace photofinish::cpu {
namespace {

struct TurnedGray : Copied<std::uint8_t, edges_radius> {
  static constexpr int inputs_each = 3;
  static constexpr int most_copied = max_segment - segment_unit;
  static constexpr auto fetch = gray_run;
};

/// Keeps the last three blurred rows, so that each output row but the first blurs only one.
class BlurThenSobel {
 public:
  void operator()(WindowRows grey, std::uint8_t* out, int count) {
    std::array<const std::uint8_t*, 3> rows{};
    for (int y = 0; y < 3; ++y) {
      std::uint8_t* slot = blurred_[(rows_done_ + y) % 3].data();
      if (rows_done_ == 0 || y == 2) blur_from_one_before(grey + y, slot, count);
      rows[y] = slot + 1;
    }
    sobel_segment(rows.data(), out, count, 1);
    ++rows_done_;
  }

 private:
  static void blur_from_one_before(WindowRows grey, std::uint8_t* out, int count) {
    std::array<const std::uint8_t*, edges_taps.window> rows{};
    for (int y = 0; y < edges_taps.window; ++y) rows[y] = grey[y] - 1;
    blur_segment(rows.data(), out, count + segment_unit / 2, 1, edges_taps);
  }

  alignas(64) std::array<std::array<std::uint8_t, TurnedGray::most_copied + segment_unit>, 3> blurred_{};
  int rows_done_ = 0;
};

}  // namespace

void edges_tuned(Input in, Output out, ImageShape shape) {
  for_each_segment<Border::reflect_101, TurnedGray>(in.data(), out.data(), shape, edges_radius,
                                                    BlurThenSobel());
}

}  // namespace photofinish::cpu
