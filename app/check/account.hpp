// Breaks a time span down by activity, as totals and a timeline.
#pragma once

#include <span>

#include "app/check/trace.hpp"
#include "app/record/check.hpp"

namespace photofinish::check {

class Account {
 public:
  void add(Part part, Span span) { spans_.at(static_cast<std::size_t>(part)).push_back(span); }
  void add(const Work& work);
  void add(const Call& call);
  void add(const Trace& trace);

  /// The parts sum to `window`.
  [[nodiscard]] PartTimes parts_of(Span window) const;
  [[nodiscard]] std::vector<Track> timeline_of(Span window) const;

 private:
  using SpansOfParts = std::array<std::vector<Span>, static_cast<std::size_t>(Part::host)>;

  /// Each moment goes to one part only.
  [[nodiscard]] SpansOfParts shared_out() const;

  SpansOfParts spans_;
  std::vector<Span> gpu_copies_;  ///< A timeline shows these in full, since they can run beside a kernel.
};

/// The union's length.
Time busy_time(std::span<const Work> work);

/// Merges spans too close to draw apart in `window`.
std::vector<Stretch> stretches_of(std::vector<Span> spans, Span window);

/// Adds up the kernels by name.
class KernelTimes {
 public:
  void add(const Trace& trace, std::span<const Work> work);
  /// By total time, descending.
  [[nodiscard]] std::vector<KernelTime> longest() const;
  /// All the kernels of each library as one. Nothing if there are none.
  [[nodiscard]] std::optional<std::vector<KernelTime>> by_library() const;

 private:
  struct Total {
    std::uint64_t count = 0;
    Time ns = 0;
    std::optional<std::string> library;
  };
  using Totals = std::map<std::string, Total, std::less<>>;

  static std::vector<KernelTime> longest_of(const Totals& totals);

  Totals totals_;
};

}  // namespace photofinish::check
