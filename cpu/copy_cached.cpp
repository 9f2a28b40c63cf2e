#include <cstring>

#include "cpu/copy_in_parts.hpp"
#include "cpu/probes.hpp"

namespace photofinish::cpu {

void copy_cached(std::span<const std::byte> from, std::span<std::byte> to) {
  copy_in_parts(from, to, [](const std::byte* first, std::byte* target, std::size_t bytes) {
    std::memcpy(target, first, bytes);
  });
}

}  // namespace photofinish::cpu
