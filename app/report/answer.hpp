// A case in words.
#pragma once

#include "app/record/record.hpp"

namespace photofinish {

/// Such as "blur 3840x2160, grey, window 5".
std::string case_title(const CaseResult& result);

/// Which variant is fastest, by how much, what transfers leave of that, and what limits it.
std::string answer(const CaseResult& result);

/// What a reader needs in order to take the figures rightly: the caches, start-up, and variants' notes.
std::vector<std::string> footnotes(const CaseResult& result);

}  // namespace photofinish
