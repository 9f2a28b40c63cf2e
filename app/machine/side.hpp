// What the two sides of the race have in common: memory and timers. HostSide and CardSide add the rest.
#pragma once

#include <memory>

#include "app/machine/timer.hpp"
#include "app/record/record.hpp"

namespace photofinish {

/// How far outside its buffers a user's code may read or write, and do no harm.
inline constexpr std::size_t stray_reach_bytes = std::size_t{4} << 20;

/// A way of copying memory within a side.
struct Copier {
  std::string name;
  void (*copy)(ConstBytes from, Bytes to, Stream stream);
};

/// On a GPU, a call can be recorded once as a CUDA graph and replayed, which keeps the host out of its time.
enum class Capture : std::uint8_t { allowed, forbidden };

class Side {
 public:
  virtual ~Side() = default;

  [[nodiscard]] virtual Processor processor() const = 0;
  [[nodiscard]] virtual std::size_t cache_bytes() const = 0;

  /// The most that reserve() could give now.
  [[nodiscard]] virtual std::size_t available_bytes() const = 0;
  /// Returns the side's one block of memory, with at least this size and no particular contents.
  virtual Bytes reserve(std::size_t bytes) = 0;
  /// Hands that block over, so that the next reserve() gives another.
  virtual std::shared_ptr<void> set_aside() = 0;
  /// Copies from the host or from this side's memory, to this side's memory.
  virtual void copy(ConstBytes from, Bytes to) = 0;
  /// These two take their place in the side's order of work, and are not waited for.
  virtual void fill(Bytes bytes, std::byte value) = 0;
  virtual void replicate(ConstBytes from, std::byte* first, std::size_t stride, std::size_t copies) = 0;
  /// Lets `write` fill some of this side's memory, through host memory.
  virtual void write_through_host(Bytes bytes, const std::function<void(Bytes)>& write) = 0;
  /// Some of this side's memory on the host, until the next call of this or write_through_host().
  virtual ConstBytes view_on_host(ConstBytes bytes) = 0;

  /// Throws Unavailable for a block that cannot be launched.
  [[nodiscard]] virtual Target target(std::optional<Block> block) const = 0;
  /// One call, waited for and checked for errors. Returns its nanoseconds by the host's clock.
  virtual double call_once(const Function& function, const Call& call) = 0;
  virtual std::unique_ptr<Timer> make_timer(Rotation rotation, Capture capture) = 0;

  virtual void begin_turn() {}

  /// Notes the conditions of the turn, and leaves the side idle.
  virtual void end_turn(Turn& turn) = 0;

  /// The fastest of these is the memory ceiling.
  [[nodiscard]] virtual std::vector<Copier> copiers() const = 0;
  virtual Peaks measure_peaks() = 0;
};

}  // namespace photofinish
