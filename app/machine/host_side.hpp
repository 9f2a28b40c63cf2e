// The CPU's side of the race.
#pragma once

#include <cstdlib>

#include "app/machine/side.hpp"
#include "app/support/clock.hpp"

namespace photofinish {

class HostSide : public Side {
 public:
  using Clock = double (*)();

  explicit HostSide(std::size_t cache_bytes, Clock clock = wall_ns);

  [[nodiscard]] Processor processor() const override { return Processor::cpu; }
  [[nodiscard]] std::size_t cache_bytes() const override { return cache_bytes_; }

  [[nodiscard]] std::size_t available_bytes() const override;
  Bytes reserve(std::size_t bytes) override;
  std::shared_ptr<void> set_aside() override;
  void copy(ConstBytes from, Bytes to) override;
  void fill(Bytes bytes, std::byte value) override;
  void replicate(ConstBytes from, std::byte* first, std::size_t stride, std::size_t copies) override;
  void write_through_host(Bytes bytes, const std::function<void(Bytes)>& write) override { write(bytes); }
  ConstBytes view_on_host(ConstBytes bytes) override { return bytes; }

  [[nodiscard]] Target target(std::optional<Block> /*block*/) const override { return {}; }
  double call_once(const Function& function, const Call& call) override;
  std::unique_ptr<Timer> make_timer(Rotation rotation, Capture capture) override;

  void begin_turn() override;
  void end_turn(Turn& turn) override;

  [[nodiscard]] std::vector<Copier> copiers() const override;
  Peaks measure_peaks() override;

  /// Moves the threads to other cores. Otherwise a run would keep those that it began on, and their
  /// neighbours.
  static void move_threads(std::uint64_t seed);
  /// Gives some memory other physical pages, which fall elsewhere in the caches. It keeps its contents.
  static void move_pages(Bytes bytes);
  /// Some times of a piece of work that is the same in every run, and so tells how fast the machine is.
  std::vector<double> time_yardstick(double long_enough_ns);

 private:
  struct Free {
    void operator()(std::byte* memory) const { std::free(memory); }
  };

  std::size_t cache_bytes_;
  Clock clock_;
  std::unique_ptr<std::byte, Free> arena_;
  std::size_t arena_bytes_ = 0;
  double turn_wall_ns_ = 0;
  double turn_cpu_ns_ = 0;
};

/// Sends OpenMP's threads to sleep, and waits until no other pool's threads spin either.
void quiet_idle_threads();

}  // namespace photofinish
