// Names for the parts of a user's program, which the views and charts of `check` and `explain` share.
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

/// Without its template's arguments, where those are long.
inline std::string short_kernel_name(const std::string& name) {
  constexpr std::size_t longest = 60;
  const std::size_t open = name.find('<');
  if (name.size() <= longest || open == std::string::npos) return shortened(name, longest);
  return shortened(name.substr(0, open), longest) + "<…>";
}

}  // namespace photofinish
