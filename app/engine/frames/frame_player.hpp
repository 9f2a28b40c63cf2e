// One variant on a stream of frames. It cycles through a VariantRun for each frame.
#pragma once

#include "app/engine/variant_run.hpp"

namespace photofinish {

class FramePlayer {
 public:
  explicit FramePlayer(std::span<VariantRun> frames) : frames_(frames) {}

  [[nodiscard]] std::size_t size() const { return frames_.size(); }
  [[nodiscard]] VariantRun& first() const { return frames_.front(); }

  /// Whether it is right on every frame so far, and has a timer for each.
  [[nodiscard]] bool plays() const;

  /// What a call has taken so far, transfers included. Only if it plays.
  [[nodiscard]] double call_ns() const;

  /// Processes the next frame, transfers included, and returns the nanoseconds.
  double next_frame();

  /// Warms up with one frame, lets `play` ask for more, and then checks all their outputs.
  void take_turn(const std::function<void()>& play);

 private:
  std::span<VariantRun> frames_;
  std::uint64_t played_ = 0;  ///< In this turn.
};

/// Each variant's runs must be adjacent.
std::vector<FramePlayer> players_of(std::span<VariantRun> runs);

}  // namespace photofinish
