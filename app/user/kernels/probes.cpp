#include "app/user/kernels/probes.hpp"

#include <algorithm>
#include <numeric>

#include "app/record/params.hpp"

namespace photofinish::user {
namespace {

/// The requested sizes, those implied by the file's own launch or constants, and one block's.
std::vector<Size> particular_sizes(const Callee& callee, std::size_t sides, std::vector<Size> wanted) {
  constexpr std::size_t most_of_a_kind = 4;
  wanted.resize(std::min(wanted.size(), most_of_a_kind));
  std::vector<int> numbers;
  for (const auto& value : callee.own ? callee.own->arguments : std::vector<std::optional<std::int64_t>>()) {
    if (value && *value < 1 << 30) numbers.push_back(static_cast<int>(*value));
  }
  if (numbers.empty()) numbers = callee.numbers;
  std::erase_if(numbers, [](int number) { return number < 2; });
  std::vector<Size> own;
  for (auto number = numbers.begin(); number != numbers.end(); ++number) {
    own.emplace_back(sides, *number);
    if (sides < 2 || numbers.end() - number < static_cast<std::ptrdiff_t>(sides)) continue;
    Size& run = own.emplace_back(number, number + static_cast<std::ptrdiff_t>(sides));
    Size other_way = run;
    std::swap(other_way[sides - 2], other_way[sides - 1]);
    own.push_back(other_way);
  }
  // The largest first: in buffers that are too small for it, a kernel may fault.
  std::ranges::sort(own, std::greater(),
                    [](const Size& size) { return std::pair(std::ranges::min(size), size); });
  own.erase(std::ranges::unique(own).begin(), own.end());
  own.resize(std::min(own.size(), most_of_a_kind));
  wanted.insert(wanted.end(), own.begin(), own.end());
  wanted.push_back(sides == 1 ? Size{callee.block.x * callee.block.y} : Size(sides, callee.block.x));
  return wanted;
}

}  // namespace

Size round_size(std::size_t sides, Block tile) {
  int unit = 128;
  if (const int common = std::lcm(tile.x, tile.y); sides > 1 && common <= 256 && unit % common != 0)
    unit = common * std::max(1, unit / common);
  if (sides == 1) return {3 * std::lcm(8192, std::min(tile.x, 8192))};
  // An image's sides are 2:5, so that no usual scale makes one of them as long as the other was.
  return sides == 2 ? Size{2 * unit, 5 * unit} : Size{2 * unit, 3 * unit, unit};
}

Size odd_size(std::size_t sides) {
  Size size = sides == 1 ? Size{70'001} : Size{331, 149, 211};
  size.resize(sides);
  return size;
}

std::vector<std::pair<Probe, Limit>> probes_for(const Callee& callee, int sizes_given,
                                                const DeclaredCase& model, const std::vector<Size>& wanted) {
  const std::size_t sides = model.size.size();
  const Size round =
      round_size(sides, callee.source.outputs_per_block.value_or(
                            callee.own ? Block{callee.own->block[0], callee.own->block[1]} : callee.block));
  std::vector<std::pair<Probe, Limit>> probes;
  // A grid gives a kernel at most two sizes, and one must also be passed, as the row stride.
  if (sizes_given > 1 || sides < 3) probes.push_back({{round}, Limit::none});
  if (sides == 2 || (sides == 3 && sizes_given > 0))
    probes.push_back({{Size(sides, round[0])}, Limit::square});
  for (const auto& [name, value] :
       {std::pair("channels", "3"), {"channels", "1"}, {"window", "3"}, {"window", "5"}, {"window", "7"}}) {
    if (model.params.values.contains(name) && param_text(model.params, name) != value)
      probes.push_back({{round, {{name, value}}}, Limit::parameter});
  }
  for (const Size& size : particular_sizes(callee, sides, wanted))
    probes.push_back({{size}, Limit::one_size});
  return probes;
}

}  // namespace photofinish::user
