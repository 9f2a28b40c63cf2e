#include "app/gpu/transfers.hpp"

#include "app/support/clock.hpp"
#include "cpu/probes.hpp"

namespace photofinish::gpu {
namespace {

class HostBuffer {
 public:
  HostBuffer(std::size_t bytes, HostMemory memory) {
    if (memory == HostMemory::pinned) {
      pinned_ = PinnedBuffer<std::byte>(bytes);
    } else {
      pageable_.resize(bytes);
    }
  }

  Bytes bytes() { return pageable_.empty() ? pinned_.span() : Bytes(pageable_); }

 private:
  PinnedBuffer<std::byte> pinned_;
  std::vector<std::byte> pageable_;
};

class HostOperands : public Transfers {
 public:
  HostOperands(const Job& job, HostMemory memory, cudaStream_t stream)
      : output_(job.output_bytes, memory), stream_(stream) {
    for (const ConstBytes input : job.inputs) {
      cpu::copy_cached(input, inputs_.emplace_back(input.size(), memory).bytes());
    }
  }

  std::unique_ptr<Timer> make_timer(Rotation rotation) override;

  Bytes output() { return output_.bytes(); }

  double time_round_trip(const Call& call, const Operands& device) {
    finish(stream_);
    return wall_time_ns([&] {
      for (std::size_t i = 0; i < inputs_.size(); ++i) {
        // An input is constant for the variant; the memory is the arena's, and writable.
        copy_async(inputs_[i].bytes(), const_cast<std::byte*>(device.inputs.at(i).data()), stream_);
      }
      call(device);
      copy_async(device.output, output().data(), stream_);
      finish(stream_);
    });
  }

 private:
  std::vector<HostBuffer> inputs_;
  HostBuffer output_;
  cudaStream_t stream_;
};

class RoundTripTimer : public Timer {
 public:
  RoundTripTimer(HostOperands& host, Rotation rotation) : host_(host), rotation_(std::move(rotation)) {}

  [[nodiscard]] std::string_view name() const override { return "host-clock"; }
  [[nodiscard]] std::uint64_t max_batch() const override { return 1; }
  Bytes delivered() override { return host_.output(); }

  std::vector<double> time(std::span<const Batch> batches) override {
    std::vector<double> times_ns;
    times_ns.reserve(batches.size());
    for (const Batch batch : batches) {
      times_ns.push_back(host_.time_round_trip(rotation_.call, rotation_.sets[batch.first_set]));
    }
    return times_ns;
  }

 private:
  HostOperands& host_;
  Rotation rotation_;
};

std::unique_ptr<Timer> HostOperands::make_timer(Rotation rotation) {
  return std::make_unique<RoundTripTimer>(*this, std::move(rotation));
}

}  // namespace

std::unique_ptr<Transfers> make_transfers(const Job& job, HostMemory memory, cudaStream_t stream) {
  return std::make_unique<HostOperands>(job, memory, stream);
}

}  // namespace photofinish::gpu
