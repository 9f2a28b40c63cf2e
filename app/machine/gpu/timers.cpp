#include "app/machine/gpu/timers.hpp"

#include <algorithm>
#include <atomic>
#include <map>

#include "app/record/statistics.hpp"
#include "app/support/clock.hpp"
#include "kernels/probes/probes.hpp"

namespace photofinish::gpu {
namespace {

class GraphTimer : public Timer {
 public:
  GraphTimer(Rotation rotation, cudaStream_t stream, double overhead_ns)
      : rotation_(std::move(rotation)), stream_(stream), overhead_ns_(overhead_ns) {
    record({0, 1});
  }

  [[nodiscard]] TimerKind kind() const override { return TimerKind::graph_events; }
  [[nodiscard]] std::uint64_t max_batch() const override { return rotation_.longest_batch(512); }

  std::vector<double> time(std::span<const Batch> batches) override {
    for (const Batch batch : batches) record(batch);
    while (events_.size() <= 2 * batches.size()) events_.push_back(make_event());

    // The card is kept busy while the host gets ahead, so that it never waits between an event and a graph.
    constexpr std::uint64_t head_start_ns = 200'000;
    kernels::spin(head_start_ns, nullptr, stream_);
    std::size_t recorded = 0;
    std::vector<std::size_t> stops;
    for (const Batch batch : batches) {
      if (rotation_.restore) {
        rotation_.restore(batch);
        kernels::spin(head_start_ns / 5, nullptr, stream_);
      }
      // With nothing in between, one batch's stop is the next one's start.
      if (recorded == 0 || rotation_.restore) check(cudaEventRecord(events_[recorded++].get(), stream_));
      check(cudaGraphLaunch(replays_.at(batch).get(), stream_));
      stops.push_back(recorded);
      check(cudaEventRecord(events_[recorded++].get(), stream_));
    }
    finish(stream_);
    if (rotation_.returned != nullptr && !batches.empty()) *rotation_.returned = returned_.at(batches.back());

    std::vector<double> times_ns;
    times_ns.reserve(batches.size());
    for (const std::size_t stop : stops)
      times_ns.push_back(elapsed_ns(events_[stop - 1], events_[stop]) - overhead_ns_);
    return times_ns;
  }

 private:
  void record(Batch batch) {
    if (replays_.contains(batch)) return;
    replays_.emplace(batch, instantiate(capture(stream_, [&] { rotation_.run(batch); }), stream_));
    if (rotation_.returned != nullptr) returned_[batch] = *rotation_.returned;
  }

  Rotation rotation_;
  cudaStream_t stream_;
  double overhead_ns_;
  std::map<Batch, Replay> replays_;
  std::map<Batch, std::vector<std::byte*>> returned_;  ///< By the last call of each.
  std::vector<Event> events_;
};

class EventTimer : public Timer {
 public:
  EventTimer(Rotation rotation, cudaStream_t stream, bool gated)
      : rotation_(std::move(rotation)), stream_(stream), gated_(gated) {}

  [[nodiscard]] TimerKind kind() const override {
    return gated_ ? TimerKind::gated_events : TimerKind::events;
  }

  /// Launches block once about a thousand are queued, and a call may make several.
  [[nodiscard]] std::uint64_t max_batch() const override { return rotation_.longest_batch(64); }

  std::vector<double> time(std::span<const Batch> batches) override {
    std::vector<double> times_ns;
    times_ns.reserve(batches.size());
    for (const Batch batch : batches) times_ns.push_back(time_one(batch));
    return times_ns;
  }

 private:
  double time_one(Batch batch) {
    constexpr std::uint64_t timeout_ns = 250'000'000;
    kernels::Gate& gate = *gate_.data();
    gate = {};
    if (rotation_.restore) rotation_.restore(batch);
    if (gated_) {
      kernels::wait_at_gate(&gate, timeout_ns, stream_);
    } else if (rotation_.restore) {
      finish(stream_);  // Or the host's work would hide behind it.
    }
    check(cudaEventRecord(start_.get(), stream_));
    const double host_ns = wall_time_ns([&] { rotation_.run(batch); });
    check(cudaEventRecord(stop_.get(), stream_));
    std::atomic_ref(gate.open).store(1);
    finish(stream_);
    if (gate.timed_out != 0) throw GateTimeout();
    // A card that serves another program too may reach the first event long after the calls began.
    return std::max(elapsed_ns(start_, stop_), gated_ ? 0 : host_ns);
  }

  Rotation rotation_;
  cudaStream_t stream_;
  bool gated_;
  PinnedBuffer<kernels::Gate> gate_{1};
  Event start_ = make_event();
  Event stop_ = make_event();
};

class LaunchTimer : public Timer {
 public:
  LaunchTimer(Rotation rotation, cudaStream_t stream) : rotation_(std::move(rotation)), stream_(stream) {}

  [[nodiscard]] TimerKind kind() const override { return TimerKind::host_clock; }

  /// So few never fill the queue, which would make the host wait for the card.
  [[nodiscard]] std::uint64_t max_batch() const override { return rotation_.longest_batch(8); }

  std::vector<double> time(std::span<const Batch> batches) override {
    std::vector<double> times_ns;
    times_ns.reserve(batches.size());
    for (const Batch batch : batches) {
      if (rotation_.restore) rotation_.restore(batch);
      finish(stream_);
      times_ns.push_back(wall_time_ns([&] { rotation_.run(batch); }));
    }
    finish(stream_);
    return times_ns;
  }

 private:
  Rotation rotation_;
  cudaStream_t stream_;
};

}  // namespace

std::unique_ptr<Timer> make_graph_timer(Rotation rotation, cudaStream_t stream, double overhead_ns) {
  return std::make_unique<GraphTimer>(std::move(rotation), stream, overhead_ns);
}

std::unique_ptr<Timer> make_gated_timer(Rotation rotation, cudaStream_t stream) {
  auto timer = std::make_unique<EventTimer>(std::move(rotation), stream, true);
  timer->time(std::array{Batch{0, 1}});
  return timer;
}

std::unique_ptr<Timer> make_event_timer(Rotation rotation, cudaStream_t stream) {
  return std::make_unique<EventTimer>(std::move(rotation), stream, false);
}

std::unique_ptr<Timer> make_launch_timer(Rotation rotation, cudaStream_t stream) {
  return std::make_unique<LaunchTimer>(std::move(rotation), stream);
}

double measure_graph_overhead_ns(cudaStream_t stream) {
  // The line through the times of one launch and of many, continued down to none.
  constexpr std::uint64_t many = 9;
  constexpr std::size_t readings = 41;
  GraphTimer timer({[=](const Call&) { kernels::spin(30'000, nullptr, stream); }}, stream, 0);
  const double many_ns = median(timer.time(std::vector(readings, Batch{0, many})));
  const double one_ns = median(timer.time(std::vector(readings, Batch{0, 1})));
  // More means that the host did not keep ahead, as under a profiler.
  constexpr double plausible_ns = 20'000;
  const double overhead_ns = one_ns - (many_ns - one_ns) / (many - 1);
  return overhead_ns > 0 && overhead_ns < plausible_ns ? overhead_ns : 0;
}

}  // namespace photofinish::gpu
