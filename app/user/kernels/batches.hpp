// A user's kernel takes one frame. So it is built and tried on one, and in a batch it is launched for each.
#pragma once

#include <span>

#include "app/engine/variant.hpp"

namespace photofinish::user {

DeclaredCase one_frame_of(const DeclaredCase& declared);

/// Makes `rows` take the whole batch, and gives that the reference which a kernel's file may have given
/// `frame`.
void extend_to_the_batch(const DeclaredCase& frame, DeclaredCase& batch, std::span<Variant> rows);

}  // namespace photofinish::user
