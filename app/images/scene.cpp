#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "app/images/image.hpp"
#include "app/support/random.hpp"

namespace photofinish {
namespace {

/// An ellipse or a rectangle, in shares of the image's width and height.
struct Figure {
  double x, y, half_width, half_height;
  bool round;
  bool textured;
  std::array<int, 3> colour;
};

std::vector<Figure> scatter_figures(std::uint64_t seed) {
  constexpr int count = 48;
  std::uint64_t drawn = 0;
  const auto next = [&] { return random_unit(seed, drawn++); };
  std::vector<Figure> figures;
  for (int i = 0; i < count; ++i) {
    const double size = 0.16 - 0.14 * i / count;  // Small ones are drawn last, and stay in sight.
    Figure figure{next(), next(), size * (0.3 + next() / 2), size * (0.5 + next()), i % 2 == 0, i % 3 == 0};
    // Some go past black or white, so that whole areas saturate.
    for (int& value : figure.colour) value = static_cast<int>(next() * 320) - 32;
    figures.push_back(figure);
  }
  return figures;
}

/// The figure on top at each pixel of a row, or null.
void find_tops(const std::vector<Figure>& figures, double y, std::vector<const Figure*>& tops) {
  std::ranges::fill(tops, nullptr);
  const auto column = [&](double x) {
    return std::lround(std::clamp(x, 0.0, 1.0) * static_cast<double>(tops.size()));
  };
  for (const Figure& figure : figures) {
    const double off_centre = (y - figure.y) / figure.half_height;
    if (std::abs(off_centre) >= 1) continue;
    const double reach = figure.half_width * (figure.round ? std::sqrt(1 - off_centre * off_centre) : 1);
    std::fill(tops.begin() + column(figure.x - reach), tops.begin() + column(figure.x + reach), &figure);
  }
}

}  // namespace

cv::Mat draw_scene(ImageShape shape, std::uint64_t seed) {
  const std::vector<Figure> figures = scatter_figures(random_bits(seed, 0));
  const std::uint64_t noise_seed = random_bits(seed, 1);
  cv::Mat scene(shape.height, shape.width, CV_8UC(shape.channels));
#pragma omp parallel for
  for (int y = 0; y < shape.height; ++y) {
    std::vector<const Figure*> tops(shape.width);
    find_tops(figures, (y + 0.5) / shape.height, tops);
    std::uint8_t* sample = scene.ptr(y);
    const int down = 256 * y / shape.height;
    for (int x = 0; x < shape.width; ++x) {
      const int across = 256 * x / shape.width;
      const std::array gradient{(across + down) / 2, down, 255 - across};
      const Figure* top = tops[x];
      const int weave = top != nullptr && top->textured
                            ? 12 * (std::abs((x + y) % 12 - 6) + std::abs((x + 6 * y) % 7 - 3) - 5)
                            : 0;
      const std::uint64_t noise = random_bits(noise_seed, row_start(y, shape.width) + x);
      for (int channel = 0; channel < shape.channels; ++channel) {
        const int grain = static_cast<int>(noise >> (8 * channel) & 31) - 16;
        *sample++ = cv::saturate_cast<std::uint8_t>((top != nullptr ? top->colour : gradient).at(channel) +
                                                    weave + grain);
      }
    }
  }
  if (shape.depth == Depth::u8) return scene;

  // The bits below the top eight are noise.
  cv::Mat_<std::uint16_t> deep;
  scene.reshape(1).convertTo(deep, CV_16U, 256);
  for (std::size_t i = 0; i < deep.total(); ++i) deep[0][i] += random_bits(noise_seed + 1, i) & 255;
  deep.reshape(shape.channels).convertTo(scene, opencv_depth(shape.depth), white_of(shape) / 65535);
  return scene;
}

}  // namespace photofinish
