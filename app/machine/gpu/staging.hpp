// A quicker way for pageable memory. cudaMemcpy() copies it into pinned memory on one thread. Here all
// threads do that, a band at a time, while the card fetches the band before.
#pragma once

#include <array>

#include "app/machine/gpu/cuda.hpp"
#include "app/support/bytes.hpp"

namespace photofinish::gpu {

class Staging {
 public:
  explicit Staging(cudaStream_t stream) : stream_(stream) {}

  /// Returns when `from` has been read.
  void upload(ConstBytes from, std::byte* device);
  /// Returns when `to` is written.
  void download(const std::byte* device, Bytes to);

 private:
  static constexpr std::size_t band_count = 4;
  static constexpr std::size_t largest_band_bytes = std::size_t{4} << 20;

  static std::size_t band_bytes(std::size_t total);

  struct Band {
    PinnedBuffer<std::byte> memory{largest_band_bytes};
    Event copied = make_event(cudaEventDisableTiming);
  };

  cudaStream_t stream_;
  std::array<Band, band_count> bands_;
};

}  // namespace photofinish::gpu
