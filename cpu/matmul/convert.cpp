#include "cpu/matmul/matmul.hpp"

namespace photofinish::cpu {

template <class From, class To>
void convert(std::span<const From> from, std::span<To> to, Threads threads) {
  constexpr std::size_t run = 32768;
  const auto runs = static_cast<int>(ceil_div(from.size(), run));
  for_each_row(runs > 1 ? threads : Threads::one, runs, [=](int index) {
    const std::size_t end = std::min(from.size(), (index + 1) * run);
    for (std::size_t i = index * run; i < end; ++i) to[i] = To(from[i]);
  });
}

template void convert(std::span<const Bfloat16>, std::span<float>, Threads);
template void convert(std::span<const float>, std::span<Bfloat16>, Threads);
template void convert(std::span<const Half>, std::span<float>, Threads);
template void convert(std::span<const float>, std::span<Half>, Threads);

}  // namespace photofinish::cpu
