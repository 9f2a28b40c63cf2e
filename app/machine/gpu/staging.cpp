#include "app/machine/gpu/staging.hpp"

#include <algorithm>

#include "cpu/probes.hpp"
#include "operators/shapes.hpp"

namespace photofinish::gpu {

std::size_t Staging::band_bytes(std::size_t total) {
  constexpr std::size_t least = std::size_t{256} << 10;
  return std::clamp(round_up<std::size_t>(ceil_div(total, band_count), 4096), least, largest_band_bytes);
}

void Staging::upload(ConstBytes from, std::byte* device) {
  const std::size_t step = band_bytes(from.size());
  for (std::size_t i = 0; i * step < from.size(); ++i) {
    Band& band = bands_.at(i % band_count);
    const Bytes part = band.memory.span().first(std::min(step, from.size() - i * step));
    check(cudaEventSynchronize(band.copied.get()));
    cpu::copy_cached(from.subspan(i * step, part.size()), part);
    copy_async(part, device + i * step, stream_);
    check(cudaEventRecord(band.copied.get(), stream_));
  }
}

void Staging::download(const std::byte* device, Bytes to) {
  const std::size_t step = band_bytes(to.size());
  const std::size_t count = ceil_div(to.size(), step);
  const auto part = [&](std::size_t i) { return to.subspan(i * step, std::min(step, to.size() - i * step)); };
  const auto ask_for = [&](std::size_t i) {
    if (i >= count) return;
    Band& band = bands_.at(i % band_count);
    copy_async({device + i * step, part(i).size()}, band.memory.data(), stream_);
    check(cudaEventRecord(band.copied.get(), stream_));
  };
  for (std::size_t i = 0; i < band_count; ++i) ask_for(i);
  for (std::size_t i = 0; i < count; ++i) {
    Band& band = bands_.at(i % band_count);
    check(cudaEventSynchronize(band.copied.get()));
    cpu::copy_cached(band.memory.span().first(part(i).size()), part(i));
    ask_for(i + band_count);
  }
}

}  // namespace photofinish::gpu
