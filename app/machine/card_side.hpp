// The GPU's side of the race, for code that includes no CUDA header.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "app/machine/side.hpp"

namespace photofinish {

inline constexpr int timed_frames = 8;

/// What crosses the bus for one of a case's buffers. For one that stays on the card, both are empty.
struct Transfer {
  ConstBytes upload;
  std::size_t download_bytes = 0;
};

/// Host buffers with a case's inputs, which the end-to-end timers of all its variants share.
class Transfers {
 public:
  virtual ~Transfers() = default;

  /// Times upload, call and download. The timer must not outlive this object.
  virtual std::unique_ptr<Timer> make_timer(Rotation rotation) = 0;
  /// For pinned buffers: one reading is timed_frames of a stream. Null if there is no room for a stream.
  virtual std::unique_ptr<Timer> make_stream_timer(Rotation rotation) = 0;
  virtual TransferTimes time_each_way(const Call& device) = 0;
};

class CardSide : public Side {
 public:
  [[nodiscard]] Processor processor() const final { return Processor::gpu; }

  /// The kernels that a call launches; none if it cannot be captured.
  virtual std::vector<Launch> launches(const Function& function, const Call& call) = 0;
  /// The host's buffers are so many sets as make up `rotation_bytes`.
  virtual std::unique_ptr<Transfers> make_transfers(std::span<const Transfer> buffers, HostMemory memory,
                                                    std::size_t rotation_bytes) = 0;
  /// The host's clock around calls that are not waited for: what it takes to launch their work.
  virtual std::unique_ptr<Timer> make_host_timer(const Rotation& rotation) = 0;
  /// Times each call from its start on the host to the end of its work on the card.
  virtual std::unique_ptr<Timer> make_waiting_timer(const Rotation& rotation) = 0;
  /// Times calls that follow each other at once, so that the slower of the host and the card sets the pace.
  virtual std::unique_ptr<Timer> make_unwaited_timer(const Rotation& rotation) = 0;
  /// What the host takes to launch an empty kernel.
  virtual double empty_launch_ns() = 0;
  /// Keeps the stream busy for so long.
  virtual void hold(double duration_ns) = 0;
  /// Waits for all streams.
  virtual void wait() = 0;
  /// After a kernel's fault, such as a bad address, CUDA refuses all further work in the process.
  virtual std::optional<std::string> fault() = 0;
  /// Brings the clocks up, if the card has been idle.
  virtual void warm_up() = 0;
  /// Moves the blocks of the next kernels to other SMs. The card deals blocks to its groups of SMs (GPCs) in
  /// turn, from where the last kernel of several waves left off, so one placement can last a whole run.
  virtual void move_blocks(std::uint64_t seed) = 0;
  /// Starts to watch for another process on the card. The host is free meanwhile.
  virtual void begin_watch() = 0;
  /// Returns whether it saw one.
  virtual bool end_watch() = 0;
};

}  // namespace photofinish
