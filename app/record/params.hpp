// A case's parameters, in words.
#pragma once

#include "app/record/record.hpp"

namespace photofinish {

/// These have CSV columns of their own, and come first in a title.
inline constexpr std::array image_and_matmul_params{"precision", "channels", "window", "sigma", "scale"};

/// As it would be typed.
std::string text_of(const ParamValue& value);

/// Empty if the case has no such parameter.
std::string param_text(const Params& params, const std::string& name);

/// Such as "alpha=0.5". Hashes are left out, here and in the phrases.
std::vector<std::string> param_assignments(const Params& params);

/// For a title, such as "grey", "window 5" and "B resident".
std::vector<std::string> param_phrases(const Params& params);

}  // namespace photofinish
