// The arithmetic of one output pixel of some fused stages, for host and device.
#pragma once

#include <type_traits>
#include "operators/fused.hpp"

namespace photofinish {

// NOLINTBEGIN(*-avoid-c-arrays): device code cannot index a std::array

/// A sample in a register of its own. Narrower ones would be packed and unpacked at every branch.
template <class T>
using Wide = std::conditional_t<is_float<T>, float, int>;

/// Of a grey pixel, only the first sample counts.
template <class T>
struct Colour {
  Wide<T> sample[3];
};

/// The loop over the pixels is inside, so that its few branches are paid once for them all.
template <class T, int Count>
HOST_DEVICE void recolour(const FusedLayer& layer, Colour<T> (&pixels)[Count]) {
  const auto for_each = [&](const auto& change) {
    UNROLLED
    for (int i = 0; i < Count; ++i) change(pixels[i].sample);
  };
  ROLLED
  for (int i = 0; i < layer.recolouring_count; ++i) {
    const FusedLayer::Recolouring step = layer.recolourings[i];
    if (step.kind == StepKind::rgb) {
      for_each([](Wide<T>* samples) {
        const Wide<T> blue = samples[0];
        samples[0] = samples[2];
        samples[2] = blue;
      });
    } else if (step.kind == StepKind::gray) {
      for_each([](Wide<T>* samples) {
        const T narrow[]{static_cast<T>(samples[0]), static_cast<T>(samples[1]), static_cast<T>(samples[2])};
        samples[0] = gray_of(narrow);
      });
    } else {
      for_each([threshold = Threshold<T>{static_cast<T>(step.level)}](Wide<T>* samples) {
        UNROLLED
        for (int channel = 0; channel < 3; ++channel) {
          const auto narrow = static_cast<T>(samples[channel]);
          samples[channel] = threshold(&narrow, 0);
        }
      });
    }
  }
}

/// From the two pixels above an output, and then the two below.
template <class T>
HOST_DEVICE Colour<T> blend_four(const Colour<T>* four, int right_weight, int lower_weight) {
  Colour<T> blended;
  UNROLLED
  for (int i = 0; i < 3; ++i)
    blended.sample[i] =
        blend_again<T>(blend<T>(four[0].sample[i], four[1].sample[i], right_weight),
                       blend<T>(four[2].sample[i], four[3].sample[i], right_weight), lower_weight);
  return blended;
}

template <class T>
HOST_DEVICE Colour<T> input_pixel(const FusedStages& stages, const std::uint8_t* in, int x, int y) {
  const ImageShape shape = stages.in();
  const std::ptrdiff_t pixel = row_start(y, shape.width) + x;
  const T* samples = samples_of<T>(in) + pixel * shape.channels;
  if (!stages.from_nv12)
    return shape.channels == 1 ? Colour<T>{samples[0]} : Colour<T>{samples[0], samples[1], samples[2]};
  const std::uint8_t* chroma = nv12_chroma_row(in, shape, y) + (x & ~1);
  Colour<T> colour;
  nv12_to_bgr(in[pixel], chroma[0], chroma[1], colour.sample);
  return colour;
}

template <class T, int Layer>
HOST_DEVICE Colour<T> layer_pixel(const FusedStages& stages, const std::uint8_t* in, int x, int y) {
  const FusedLayer& layer = stages.layers[Layer];
  x += layer.left;
  y += layer.top;
  Colour<T> pixel[]{{padding_grey<T>, padding_grey<T>, padding_grey<T>}};
  if constexpr (Layer == 0) {
    pixel[0] = input_pixel<T>(stages, in, x, y);
  } else if (x >= 0 && x < layer.picture.width && y >= 0 && y < layer.picture.height) {
    const Blend columns = layer.across.at(x);
    const Blend rows = layer.down.at(y);
    Colour<T> four[4];
    for (int i = 0; i < 4; ++i)
      four[i] = layer_pixel<T, Layer - 1>(stages, in, i % 2 == 0 ? columns.first : columns.second,
                                          i < 2 ? rows.first : rows.second);
    pixel[0] = blend_four(four, columns.weight, rows.weight);
  }
  recolour(layer, pixel);
  return pixel[0];
}

/// `in` and `out` are one frame, and Top is the stages' top layer.
template <class T, int Top>
HOST_DEVICE void write_fused_pixel(const FusedStages& stages, const std::uint8_t* in, std::uint8_t* out,
                                   int x, int y) {
  const ImageShape shape = stages.layers[Top].shape;
  const Colour<T> colour = layer_pixel<T, Top>(stages, in, x, y);
  const std::ptrdiff_t pixel = row_start(y, shape.width) + x;
  UNROLLED
  for (int channel = 0; channel < 3; ++channel) {
    if (channel == shape.channels) break;
    const float normalized = Normalize<Wide<T>, 3>{stages.normalization}(colour.sample, channel);
    const std::ptrdiff_t in_plane = channel * row_start(shape.height, shape.width) + pixel;
    if (!stages.in_planes) {
      samples_of<T>(out)[pixel * shape.channels + channel] = static_cast<T>(colour.sample[channel]);
    } else if (stages.in_halves) {
      samples_of<Half>(out)[in_plane] = Half(normalized);
    } else {
      samples_of<float>(out)[in_plane] = normalized;
    }
  }
}

// NOLINTEND(*-avoid-c-arrays)

}  // namespace photofinish
