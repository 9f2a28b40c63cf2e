// One side of the race, CPU or GPU: its memory and its timers. The engine treats both alike.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "app/measure/job.hpp"

namespace photofinish {

/// Calls that are timed together. They use successive buffer sets, starting over after the last.
struct Batch {
  std::size_t first_set;
  std::uint64_t calls;

  auto operator<=>(const Batch&) const = default;
};

/// A call with the buffer sets that it rotates over.
struct Rotation {
  Call call;
  std::vector<Operands> sets;

  void run(Batch batch) const {
    std::size_t set = batch.first_set;
    for (std::uint64_t i = 0; i < batch.calls; ++i) {
      call(sets[set]);
      if (++set == sets.size()) set = 0;
    }
  }
};

class Timer {
 public:
  virtual ~Timer() = default;

  [[nodiscard]] virtual std::string_view name() const = 0;
  [[nodiscard]] virtual std::uint64_t max_batch() const = 0;

  /// Runs the batches one after another, and returns the nanoseconds that each took.
  virtual std::vector<double> time(std::span<const Batch> batches) = 0;

  /// For an end-to-end timer, the host buffer that receives the answer.
  virtual Bytes delivered() { return {}; }
};

/// How far outside its buffers a user's kernel may read, and still be timed.
inline constexpr std::size_t stray_reach_bytes = std::size_t{4} << 20;

inline constexpr int timed_frames = 8;

/// Host buffers with a job's inputs, which the end-to-end timers of all its variants share.
class Transfers {
 public:
  virtual ~Transfers() = default;

  /// Times upload, call and download. The timer must not outlive this object.
  virtual std::unique_ptr<Timer> make_timer(Rotation rotation) = 0;
  /// For pinned buffers: one reading is timed_frames of a stream. Null if there is no room for a stream.
  virtual std::unique_ptr<Timer> make_stream_timer(Rotation rotation) = 0;
  virtual TransferTimes time_each_way(const Operands& device) = 0;
};

class Side {
 public:
  virtual ~Side() = default;

  [[nodiscard]] virtual Processor processor() const = 0;
  [[nodiscard]] virtual std::size_t cache_bytes() const = 0;

  /// The most that reserve() could give now.
  [[nodiscard]] virtual std::size_t available_bytes() const = 0;
  /// Returns the side's one arena, with at least this size and no particular contents.
  virtual Bytes reserve(std::size_t bytes) = 0;
  /// Copies from the host or from this side's memory, to this side's memory.
  virtual void copy(ConstBytes from, Bytes to) = 0;
  virtual void fill(Bytes bytes, std::byte value) = 0;
  /// Lets `write` fill part of the arena, through host memory.
  virtual void write_through_host(Bytes bytes, const std::function<void(Bytes)>& write) = 0;
  /// Part of the arena in host memory, until the next call of this or write_through_host().
  virtual ConstBytes view_on_host(ConstBytes bytes) = 0;

  /// Throws Unavailable for a block that cannot be launched.
  [[nodiscard]] virtual Setting setting(std::optional<Block> block) const = 0;
  /// One call, waited for and checked for errors. Returns its nanoseconds by the host's clock.
  virtual double call_once(const Call& call, const Operands& operands) = 0;
  virtual std::unique_ptr<Timer> make_timer(Rotation rotation) = 0;
  /// The kernels that a call launches. Nothing runs.
  virtual std::vector<Launch> launches(const Call& /*call*/, const Operands& /*operands*/) { return {}; }

  /// Null where the data does not have to move.
  virtual std::unique_ptr<Transfers> make_transfers(const Job& /*job*/, HostMemory /*memory*/) {
    return nullptr;
  }

  /// Comes before each run of turns on this side. Returns whether another process was seen using it.
  virtual bool warm_up() { return false; }
  virtual void begin_turn() {}
  /// Notes the conditions of the turn, and leaves the side idle.
  virtual void end_turn(Turn& turn) = 0;

  /// The ways of copying an input to an output, of which the fastest is the memory ceiling.
  [[nodiscard]] virtual std::vector<Variant> copiers() const = 0;
  virtual Peaks measure_peaks() = 0;
};

/// Both sides of this machine.
struct Sides {
  Side* cpu = nullptr;
  Side* gpu = nullptr;
  std::string no_gpu_reason;

  [[nodiscard]] Side* of(Processor processor) const { return processor == Processor::cpu ? cpu : gpu; }
};

}  // namespace photofinish
