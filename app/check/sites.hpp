// From the recorder's list of callers to the program's own lines.
#pragma once

#include "app/check/symbols.hpp"

namespace photofinish::check {

/// `text` is a site as event.hpp describes it. `kernel` names the one that was being launched, if any.
Site read_site(std::string_view text, Symbols& symbols, const std::string& kernel = "");

}  // namespace photofinish::check
