// What every call of NPP needs.
#pragma once

#include <npp.h>

#include "app/gpu/cuda.hpp"
#include "app/measure/job.hpp"
#include "operators/shapes.hpp"

namespace photofinish::gpu {

/// A positive status is a warning that something else was done than what was asked, and fails too.
void check_npp(NppStatus status, const std::source_location& where = std::source_location::current());

/// Throws Unavailable if the largest image that the calls touch is too large for NPP.
NppStreamContext npp_context(std::size_t largest_bytes, Stream stream);

inline NppiSize size_of(ImageShape shape) { return {shape.width, shape.height}; }
inline const Npp8u* input_of(const Operands& operands) {
  return view_as<const Npp8u>(operands.inputs[0]).data();
}
inline Npp8u* output_of(const Operands& operands) { return view_as<Npp8u>(operands.output).data(); }

}  // namespace photofinish::gpu
