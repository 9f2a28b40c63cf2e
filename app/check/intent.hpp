// Whether a program's other measurements show an apparent mistake to be deliberate. Its text is not used.
#pragma once

#include "app/check/evidence.hpp"

namespace photofinish::check {

/// Why an error is only a note.
enum class Excuse : std::uint8_t {
  none,
  ignored,
  guessed,
  wall_clock_too,
  timed_warm_too,
  total,
  waited_for_too
};

std::string_view sentence_for(Excuse excuse);

class Intent {
 public:
  explicit Intent(const Trace& trace) : trace_(trace) {}

  /// Learns what the program measures. Repeats come in the order of their starts; `sound` ones have no error.
  void learn(const Evidence& seen, bool sound);

  [[nodiscard]] Excuse excuse_for(std::string_view pitfall, const Evidence& seen) const;

  /// Whether a sound repeat has the same kernels, at the same sizes.
  [[nodiscard]] bool is_timed_warm(const Evidence& seen) const;

 private:
  /// By name and number of threads.
  using Kernels = std::set<std::pair<std::uint32_t, std::uint64_t>>;

  static Kernels kernels_of(const Evidence& seen);
  [[nodiscard]] bool encloses_another(Span span) const;
  [[nodiscard]] bool has_wall_clock(Span span) const;

  const Trace& trace_;
  std::set<std::pair<Time, std::size_t>> timed_work_;  ///< By first launch time and count.
  std::set<Kernels> timed_kernels_;                    ///< Those of each sound repeat.
  std::set<Time> timed_waits_;  ///< End times of work that an interval only waited for.
  std::map<Time, Time> spans_;
  std::map<Time, Time> by_wall_clock_;
};

}  // namespace photofinish::check
