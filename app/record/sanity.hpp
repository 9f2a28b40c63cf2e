// What holds for every record that a run makes, and what the views rely on.
#pragma once

#include "app/record/record.hpp"

namespace photofinish {

/// The first thing in the record that no run could have written.
std::optional<std::string> impossibility_in(const Record& record);

}  // namespace photofinish
