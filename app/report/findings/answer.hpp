// A case in words.
#pragma once

#include <string>
#include <vector>

#include "app/record/record.hpp"

namespace photofinish {

/// "512" for 512x512 or 512x512x512, as --size takes it. Any other size stays as it is.
std::string short_size(const std::string& size);

/// Such as "blur 3840x2160".
std::string case_name(const CaseResult& result);

/// Such as "blur 3840x2160, grey, window 5". `size` takes the place of the case's own.
std::string case_title(const CaseResult& result, const std::optional<std::string>& size = std::nullopt);

/// Which variant is fastest, by how much, what transfers leave of that, and what limits it.
std::string answer(const CaseResult& result);

/// A frame's latency beside the rate of a stream. Empty, or with a space before it.
std::string stream_sentence(const CaseResult& result);

/// Each note once, after the names of all who share it.
std::vector<std::string> variant_notes(const CaseResult& result);

/// For each side whose cache was not as asked: "CPU" or "GPU", and words such as "warm, not cold".
std::map<std::string, std::string> unmet_caches(const CaseResult& result);

/// What a reader needs in order to take the figures rightly: variants' notes, the caches, and start-up.
std::vector<std::string> footnotes(const CaseResult& result);

}  // namespace photofinish
