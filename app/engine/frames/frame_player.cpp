#include "app/engine/frames/frame_player.hpp"

#include <algorithm>
#include <array>

#include "app/engine/3_checks/timed_outputs.hpp"
#include "app/support/interrupt.hpp"
#include "operators/shapes.hpp"

namespace photofinish {
namespace {

const Series* whole_series(const VariantRun& run) { return run.moves_data ? run.end_to_end() : &run.kernel; }

Timer* whole_timer(const VariantRun& run) {
  return whole_series(run) == nullptr ? nullptr : whole_series(run)->timer.get();
}

}  // namespace

bool FramePlayer::plays() const {
  return std::ranges::all_of(
      frames_, [](const VariantRun& run) { return run.racing() && whole_timer(run) != nullptr; });
}

double FramePlayer::call_ns() const { return whole_series(first())->typical_ns(); }

double FramePlayer::next_frame() {
  throw_if_interrupted();
  const VariantRun& run = frames_[played_++ % size()];
  const DeadlineScope watched = run.deadline(run.kernel.demand.call_ns);
  return whole_timer(run)->time(std::array{run.arena->next_batch(1)}).front();
}

void FramePlayer::take_turn(const std::function<void()>& play) {
  if (!plays()) return;
  std::vector<TimedOutputs> outputs;
  first().attempt([&] {
    for (VariantRun& run : frames_) outputs.emplace_back(run, *whole_timer(run));
    Side& side = *first().side;
    played_ = 0;
    if (first().card != nullptr) first().card->warm_up();
    side.begin_turn();
    next_frame();
    play();
    Turn unused;
    side.end_turn(unused);
  });
  for (std::size_t i = 0; i < std::min<std::size_t>(size(), played_) && plays(); ++i)
    frames_[i].attempt([&] { outputs[i].check(ceil_div<std::uint64_t>(played_ - i, size())); });
}

std::vector<FramePlayer> players_of(std::span<VariantRun> runs) {
  std::vector<FramePlayer> players;
  while (!runs.empty()) {
    const auto other = [&](const VariantRun& run) {
      return run.result.label() != runs.front().result.label();
    };
    const std::size_t count = std::ranges::find_if(runs, other) - runs.begin();
    players.emplace_back(runs.first(count));
    runs = runs.subspan(count);
  }
  return players;
}

}  // namespace photofinish
