// What every call of NPP needs.
#pragma once

#include <npp.h>

#include "app/machine/gpu/cuda.hpp"
#include "operators/shapes.hpp"
#include "photofinish/launch.hpp"

namespace photofinish::gpu {

/// A positive status is a warning that something else was done than what was asked, and fails too.
void check_npp(NppStatus status, const std::source_location& where = std::source_location::current());

/// Throws Unavailable if the largest image that the calls touch is too large for NPP.
NppStreamContext npp_context(std::size_t largest_bytes, Stream stream);

inline NppiSize size_of(ImageShape shape) { return {shape.width, shape.height}; }

}  // namespace photofinish::gpu
