// A case in words.
#pragma once

#include <optional>
#include <string>

#include "app/record/record.hpp"

namespace photofinish {

/// "512" for 512x512 or 512x512x512, as --size takes it. Any other size stays as it is.
std::string short_size(const std::string& size);

/// Such as "blur 3840x2160".
std::string case_name(const CaseResult& result);

/// Such as "blur 3840x2160, grey, window 5". `size` takes the place of the case's own.
std::string case_title(const CaseResult& result, const std::optional<std::string>& size = std::nullopt);

/// Such as "gpu-tuned is fastest". It names no variant that the data does not show to be.
std::string fastest_clause(const CaseResult& result);

/// Which variant is fastest, by how much, what transfers leave of that, and what limits it.
std::string answer(const CaseResult& result);

/// Where the time of the fastest GPU variant goes. Empty if its transfers were not timed.
std::string time_sentence(const CaseResult& result, const Machine& machine);

/// The rate of a stream of frames. Empty, or with a space before it.
std::string stream_sentence(const CaseResult& result);

}  // namespace photofinish
