// The result file.
#pragma once

#include <string>

#include "app/record/record.hpp"

namespace photofinish {

std::string to_json(Record record);

}  // namespace photofinish
