// A case in words.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/report/findings/ranking.hpp"

namespace photofinish {

/// "512" for 512x512 or 512x512x512, as --size takes it. Any other size stays as it is.
std::string short_size(const std::string& size);

/// Such as "blur 3840x2160".
std::string case_name(const CaseResult& result);

/// Its files and parameters, such as "photo.jpg", "grey" and "window 5".
std::vector<std::string> case_phrases(const CaseResult& result);

/// Such as "blur 3840x2160, grey, window 5". `size` takes the place of the case's own.
std::string case_title(const CaseResult& result, const std::optional<std::string>& size = std::nullopt);

/// Such as "reaches 83% of its ceiling, which memory bandwidth sets".
std::string ceiling_clause(const TimedVariant& subject);

/// Where the time of the featured GPU variant goes. Empty if its transfers were not timed.
std::string time_sentence(const CaseResult& result);

/// The rate of a stream of frames. Empty if that was not timed.
std::string stream_sentence(const CaseResult& result);

}  // namespace photofinish
