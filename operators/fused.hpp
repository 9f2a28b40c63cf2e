// Stages that have no window, fused: one description of them all, which CPU and GPU code follow from each
// output back to the few inputs that it needs. No image in between is stored, and every stage still rounds as
// it would alone.
//
// The description is data, so any chain runs without a compiler. It is a stack of *layers*. The lowest is the
// input, and each resize adds one. A crop only moves a layer's origin, and rgb, gray and threshold recolour
// its pixels.
#pragma once

#include <cstdint>

#include "operators/nv12.hpp"
#include "operators/pixel.hpp"
#include "operators/resize.hpp"

namespace photofinish {

enum class StepKind : std::uint8_t { nv12, crop, resize, rgb, gray, threshold, floats, halves };

/// One such stage.
struct FusedStep {
  StepKind kind;
  ImageShape in;
  ImageShape out = in;
  Rectangle area{};  ///< Of a crop, in its input. Of a resize, where the picture lies in its output; the rest
                     ///< is grey.
  float level = 0;
  Normalization normalization{};  ///< For planes of floats or halves.
};

/// The grey around a letterboxed picture, as YOLO has it: 114 of 255.
template <class T>
inline constexpr T padding_grey = static_cast<T>(brightest<T> * 114.0 / 255);

// NOLINTBEGIN(*-avoid-c-arrays): device code cannot index a std::array
struct FusedLayer {
  static constexpr int most_recolourings = 8;
  struct Recolouring {
    StepKind kind;
    float level;
  };

  ImageShape picture;  ///< The input, or the layer beneath once it is resized.
  ResizeAxis across;
  ResizeAxis down;
  int left;  ///< Where its first pixel lies in the picture. Padding lies outside it.
  int top;
  ImageShape shape;  ///< After its crops and recolourings.
  int recolouring_count;
  Recolouring recolourings[most_recolourings];
};

struct FusedStages {
  /// Each layer more takes four times as many inputs for an output.
  static constexpr int most_layers = 3;

  explicit FusedStages(const FusedStep& first) {
    layers[0] = {.picture = first.in, .shape = first.in};
    append(first);
  }

  /// Returns false if there is no room for it.
  bool append(const FusedStep& step) {
    FusedLayer& layer = layers[top];
    if (step.kind == StepKind::nv12) {
      from_nv12 = true;
    } else if (step.kind == StepKind::crop) {
      layer.left += step.area.left;
      layer.top += step.area.top;
    } else if (step.kind == StepKind::resize) {
      if (top + 1 == most_layers) return false;
      const Resize resize{step.in, step.in.with_size(step.area.width, step.area.height)};
      layers[++top] = {resize.out, resize.across, resize.down, -step.area.left, -step.area.top};
    } else if (step.kind == StepKind::floats || step.kind == StepKind::halves) {
      in_planes = true;
      in_halves = step.kind == StepKind::halves;
      normalization = step.normalization;
    } else {
      if (layer.recolouring_count == FusedLayer::most_recolourings) return false;
      layer.recolourings[layer.recolouring_count++] = {step.kind, step.level};
    }
    layers[top].shape = step.out;
    return true;
  }

  [[nodiscard]] HOST_DEVICE ImageShape in() const { return layers[0].picture; }
  /// Before it is normalized.
  [[nodiscard]] HOST_DEVICE ImageShape out() const { return layers[top].shape; }
  /// These two are of one frame.
  [[nodiscard]] HOST_DEVICE std::size_t in_bytes() const {
    return from_nv12 ? nv12_bytes(in()) : in().bytes();
  }
  [[nodiscard]] HOST_DEVICE std::size_t out_bytes() const {
    return in_planes ? out().samples() * (in_halves ? sizeof(Half) : sizeof(float)) : out().bytes();
  }

  FusedLayer
      layers[most_layers]{};  // NOLINT(*-invalid-enum-default-initialization): those above `top` are unused
  int top = 0;
  bool from_nv12 = false;
  bool in_planes = false;
  bool in_halves = false;
  Normalization normalization{};
};
// NOLINTEND(*-avoid-c-arrays)

}  // namespace photofinish
