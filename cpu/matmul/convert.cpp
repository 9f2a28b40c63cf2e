#include "cpu/matmul/matmul.hpp"

namespace photofinish::cpu {
namespace {

template <class From, class To>
void convert_each(std::span<const From> from, std::span<To> to, Threads threads) {
  constexpr std::size_t run = 32768;
  const auto runs = static_cast<int>(ceil_div(from.size(), run));
  for_each_row(runs > 1 ? threads : Threads::one, runs, [=](int index) {
    const std::size_t end = std::min(from.size(), (index + 1) * run);
    for (std::size_t i = index * run; i < end; ++i) to[i] = To(from[i]);
  });
}

}  // namespace

void convert(std::span<const Bfloat16> from, std::span<float> to, Threads threads) {
  convert_each(from, to, threads);
}
void convert(std::span<const float> from, std::span<Bfloat16> to, Threads threads) {
  convert_each(from, to, threads);
}

}  // namespace photofinish::cpu
