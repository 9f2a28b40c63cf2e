// NPP has a function of its own for each depth and number of channels. These macros call the one for an
// image.
#pragma once

#include "app/machine/gpu/npp/context.hpp"

namespace photofinish::gpu {

/// An image's bytes, as whichever type of sample the function takes.
template <class Byte>
struct Samples {
  explicit Samples(Byte* first) : bytes(first) {}

  template <class T>
  operator T*() const {
    return reinterpret_cast<T*>(bytes);
  }

  Byte* bytes;
};

/// Calls the one of three functions that is for the image's depth.
void call_for_depth(ImageShape shape, auto* on_8u, auto* on_16u, auto* on_32f, const auto&... arguments) {
  if (shape.depth == Depth::u8) return check_npp(on_8u(arguments...));
  check_npp(shape.depth == Depth::u16 ? on_16u(arguments...) : on_32f(arguments...));
}

#define NPP_EACH_DEPTH(shape, name, layout, ...)                                                        \
  call_for_depth(shape, name##_8u_##layout##_Ctx, name##_16u_##layout##_Ctx, name##_32f_##layout##_Ctx, \
                 __VA_ARGS__)

#define NPP_EACH_FORM(shape, name, ...)                                  \
  ((shape).channels == 1 ? NPP_EACH_DEPTH(shape, name, C1R, __VA_ARGS__) \
                         : NPP_EACH_DEPTH(shape, name, C3R, __VA_ARGS__))

}  // namespace photofinish::gpu
