// The words for what `check` found, which its text and its charts share.
#pragma once

#include "app/record/check.hpp"
#include "app/support/text.hpp"

namespace photofinish {

constexpr std::string_view words_for(Part part) {
  constexpr std::array words{
      "kernels",    "copies",    "being watched",         "start-up", "waiting for earlier work",
      "allocation", "launching", "other time on the host"};
  return words.at(static_cast<std::size_t>(part));
}

inline std::string interval_name(const TimedInterval& interval) {
  return from_to(interval.start, interval.stop) + (interval.guessed ? "?" : "") +
         (interval.called_from ? " for " + *interval.called_from : "");
}

}  // namespace photofinish
