// Which of a case's sizes a kernel's int parameters may be.
#pragma once

#include <span>

#include "app/user/kernels/candidate_call.hpp"

namespace photofinish::user {

/// For parameters of these names, the likeliest first. Sets only texts and doubt.
std::vector<Arguments> plausible_sizes(const std::vector<std::string>& names, const CallScope& scope);

/// Whether `name` contains a part. A single letter, or a part after "=", must match whole.
bool sounds_like(const std::string& name, std::initializer_list<std::string_view> parts);

/// The original, and every width/height swap of it.
std::vector<Arguments> with_sides_swapped(const Arguments& arguments);

}  // namespace photofinish::user
