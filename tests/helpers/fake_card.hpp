// A card that is really the CPU, for testing the engine without one.
#pragma once

#include "app/machine/sides.hpp"

namespace photofinish::test {

class FakeCard : public CardSide {
 public:
  explicit FakeCard(std::size_t cache_bytes, HostSide::Clock clock = wall_ns) : host_(cache_bytes, clock) {}

  [[nodiscard]] std::size_t cache_bytes() const override { return host_.cache_bytes(); }
  [[nodiscard]] std::size_t available_bytes() const override { return host_.available_bytes(); }
  Bytes reserve(std::size_t bytes) override { return host_.reserve(bytes); }
  std::shared_ptr<void> set_aside() override { return host_.set_aside(); }
  void copy(ConstBytes from, Bytes to) override { host_.copy(from, to); }
  void fill(Bytes bytes, std::byte value) override { host_.fill(bytes, value); }
  void replicate(ConstBytes from, std::byte* first, std::size_t stride, std::size_t copies) override {
    host_.replicate(from, first, stride, copies);
  }
  void write_through_host(Bytes bytes, const std::function<void(Bytes)>& write) override { write(bytes); }
  ConstBytes view_on_host(ConstBytes bytes) override { return bytes; }
  [[nodiscard]] Target target(std::optional<Block> /*block*/) const override { return {}; }
  double call_once(const Function& function, const Call& call) override {
    return host_.call_once(function, call);
  }
  std::unique_ptr<Timer> make_timer(Rotation rotation, Capture capture) override {
    return host_.make_timer(std::move(rotation), capture);
  }
  void end_turn(Turn& /*turn*/) override {}
  [[nodiscard]] std::vector<Copier> copiers() const override { return host_.copiers(); }
  Peaks measure_peaks() override { return host_.measure_peaks(); }

  std::vector<Launch> launches(const Function&, const Call&) override { return {}; }
  std::unique_ptr<Transfers> make_transfers(std::span<const Transfer>, HostMemory, std::size_t) override {
    return nullptr;
  }
  std::unique_ptr<Timer> make_host_timer(const Rotation&) override { return nullptr; }
  std::unique_ptr<Timer> make_waiting_timer(const Rotation&) override { return nullptr; }
  std::unique_ptr<Timer> make_unwaited_timer(const Rotation&) override { return nullptr; }
  double empty_launch_ns() override { return 0; }
  void hold(double /*duration_ns*/) override {}
  void wait() override {}
  std::optional<std::string> fault() override { return std::nullopt; }
  void warm_up() override {}
  void move_blocks(std::uint64_t /*seed*/) override {}
  void begin_watch() override {}
  bool end_watch() override { return false; }

 private:
  HostSide host_;
};

}  // namespace photofinish::test
