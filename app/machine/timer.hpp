// Timing a variant's calls, in batches, over several sets of buffers.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>

#include "app/support/bytes.hpp"
#include "photofinish/detail/spec.hpp"

namespace photofinish {

using detail::Function;

/// Calls that are timed together. They use successive buffer sets, starting over after the last.
struct Batch {
  std::size_t first_set;
  std::uint64_t calls;

  auto operator<=>(const Batch&) const = default;
};

/// A function, with the buffer sets that its calls rotate over.
struct Rotation {
  Function function;
  std::vector<Call> sets{Call{}};
  /// Only where calls change their input in place. A timer calls it before each batch, with its clock
  /// stopped.
  std::function<void(Batch next)> restore;
  /// Only where calls return their outputs in memory of their own.
  std::vector<std::byte*>* returned = nullptr;

  void run(Batch batch) const {
    std::size_t set = batch.first_set;
    for (std::uint64_t i = 0; i < batch.calls; ++i) {
      function(sets[set]);
      if (++set == sets.size()) set = 0;
    }
  }

  /// A batch that came round to a set again would find its own changes there.
  [[nodiscard]] std::uint64_t longest_batch(std::uint64_t wanted) const {
    return restore ? std::min<std::uint64_t>(wanted, sets.size()) : wanted;
  }
};

/// docs/method.md says what each includes.
enum class TimerKind : std::uint8_t { graph_events, gated_events, events, host_clock };

constexpr std::array<std::string_view, 4> names_of(TimerKind /*any*/) {
  return {"graph-events", "gated-events", "events", "host-clock"};
}

class Timer {
 public:
  virtual ~Timer() = default;

  [[nodiscard]] virtual TimerKind kind() const = 0;
  [[nodiscard]] virtual std::uint64_t max_batch() const = 0;

  /// Runs the batches one after another, and returns the nanoseconds that each took.
  virtual std::vector<double> time(std::span<const Batch> batches) = 0;

  /// For an end-to-end timer: for each buffer, the host memory that the next call downloads it to, if it
  /// does.
  virtual std::vector<Bytes> downloads() { return {}; }
};

}  // namespace photofinish
