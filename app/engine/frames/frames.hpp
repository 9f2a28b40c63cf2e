// A case whose input is a sequence of the user's files. The race uses one frame; then each variant runs, and
// is checked, on all of them.
#pragma once

#include "app/engine/race.hpp"

namespace photofinish {

/// As race(), with the first `count` frames. A variant that is wrong on any of them gets no time at all.
RaceResult race_on_frames(const LoadedCase& loaded, std::size_t count, std::span<const Variant> variants,
                          const Sides& sides, const Conditions& conditions, Observer& observer);

/// How long those frames' files take to decode, which no variant's time includes.
Frames time_decoding(const FrameFiles& files, std::size_t count);

}  // namespace photofinish
