// Signs that a program means what looks like a mistake. Any of them makes an error a note.
#pragma once

#include "app/check/evidence.hpp"

namespace photofinish::check {

class Intent {
 public:
  explicit Intent(const Trace& trace) : trace_(trace) {}

  /// Learns what the program measures. Repeats come in the order of their starts; `sound` ones have no error.
  void learn(const Evidence& seen, bool sound);

  /// A sentence, or nothing.
  [[nodiscard]] std::string excuse_for(std::string_view pitfall, const Evidence& seen, const Frame& start,
                                       const Frame& stop) const;

 private:
  [[nodiscard]] std::string words_near(const Frame& start, const Frame& stop) const;

  const Trace& trace_;
  std::set<std::pair<Time, std::size_t>> timed_work_;  ///< By its first launch and its number.
  std::set<std::uint32_t> timed_kernels_;
  std::set<Time> timed_waits_;         ///< When work ended that an interval did nothing but wait for.
  std::map<Time, Time> with_kernels_;  ///< The spans of those that launch one.
  std::map<Time, Time> by_wall_clock_;
};

}  // namespace photofinish::check
