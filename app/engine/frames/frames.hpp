// A case whose input is a stream of the user's files. The race is on one of them. Then the variants take all
// of them in turn, and are checked on each.
#pragma once

#include "app/engine/race.hpp"

namespace photofinish {

/// As race(), with the first `count` frames. A variant that is wrong on any of them gets no time at all.
RaceResult race_on_frames(const LoadedCase& loaded, std::size_t count, std::span<const Variant> variants,
                          const Sides& sides, const Conditions& conditions, Observer& observer);

/// How long those frames' files take to decode, which no variant's time includes.
Frames time_decoding(const FrameFiles& files, std::size_t count);

}  // namespace photofinish
