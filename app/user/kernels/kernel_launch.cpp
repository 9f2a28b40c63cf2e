#include "app/user/kernels/kernel_launch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "app/user/kernels/call_library.hpp"
#include "operators/shapes.hpp"

namespace photofinish::user {
namespace {

/// A pixel may be off by 1, from rounding. But in a mask, or any output with few levels, 1 is the whole
/// signal.
double default_levels(const std::uint8_t* right, std::size_t count) {
  constexpr int few = 16;
  const auto [least, most] = std::minmax_element(right, right + count);
  return *most < few || (count > few && *most - *least < few) ? 0 : 1;
}

LaunchArgument argument_for(const std::string& text, const Parameter& parameter, const CallScope& scope) {
  if (!parameter.is_real()) {
    const KernelArgument* named = scope.find(text);
    return named != nullptr ? launch_argument(*named)
                            : LaunchArgument{.bits = static_cast<std::uint64_t>(scope.product(text))};
  }
  const double value =
      scope.find(text) != nullptr ? static_cast<double>(scope.product(text)) : std::stod(text);
  return {.bits = parameter.type == "float" ? std::bit_cast<std::uint32_t>(static_cast<float>(value))
                                            : std::bit_cast<std::uint64_t>(value)};
}

std::vector<float> weights_for(const Arguments& arguments, const CallScope& scope) {
  const auto& weights = std::get<std::vector<float>>(scope.find(arguments.weights)->value);
  const auto window = static_cast<std::size_t>(scope.product("window"));
  const std::size_t pitch = std::max<std::size_t>(arguments.weights_pitch, window);
  std::vector<float> array((weights.size() / window - 1) * pitch + window);
  for (std::size_t i = 0; i < weights.size(); ++i) array[i / window * pitch + i % window] = weights[i];
  return array;
}

}  // namespace

LaunchArgument launch_argument(const KernelArgument& argument) {
  if (const auto index = buffer_of(argument)) return {.buffer = static_cast<int>(*index)};
  if (const int* number = std::get_if<int>(&argument.value))
    return {.bits = static_cast<std::uint64_t>(*number)};
  return {.floats = std::get<std::vector<float>>(argument.value)};
}

KernelLaunch launch_of(const Callee& callee, const CandidateCall& candidate, const CallScope& scope) {
  const LaunchGeometry& geometry = candidate.geometry;
  const auto blocks = [&](const std::string& extent, int tile) {
    return static_cast<int>(std::min<std::int64_t>(ceil_div<std::int64_t>(scope.product(extent), tile),
                                                   std::numeric_limits<int>::max()));
  };
  const KernelSource& source = callee.source;
  const Arguments& arguments = candidate.arguments;
  const std::size_t output = scope.declared.first_output();
  const BufferSpec output_buffer = laid_out_buffers(scope.declared, arguments.buffer_layout).at(output);
  KernelLaunch launch{
      .code = callee.code,
      .symbol = source.call ? "" : callee.kernel.symbol,
      .shape = {blocks(geometry.across, geometry.tile.x), blocks(geometry.down, geometry.tile.y),
                blocks(geometry.layers, 1), geometry.block.x, geometry.block.y, geometry.block_layers,
                geometry.shared_bytes},
      .may_not_launch = !source.call || source.block || !source.tuned.empty(),
      .output = static_cast<int>(output),
      .output_element = output_buffer.element};
  for (std::size_t i = 0; i < arguments.texts.size(); ++i) {
    launch.arguments.push_back(argument_for(
        arguments.texts[i], source.call ? Parameter() : callee.kernel.declaration.parameters[i], scope));
  }
  if (!arguments.weights.empty()) {
    launch.constant = callee.kernel.unfilled.value().symbol;
    launch.weights = weights_for(arguments, scope);
  }
  // Room for one sum per input, or for a fixed grid that is larger than a small input.
  constexpr std::size_t large_grid = 1 << 20;
  if (arguments.partial_sums)
    launch.partial_sums = std::max(scope.declared.buffers.front().count, large_grid);
  if (arguments.clears_output) launch.cleared_bytes = output_buffer.bytes();
  return launch;
}

KernelLaunch compiled_launch(const Callee& callee, const CandidateCall& candidate,
                             const CompiledCall& statement, const CallScope& scope) {
  KernelLaunch launch = launch_of(callee, candidate, scope);
  if (callee.source.call) return launch;
  launch.code = statement.code;
  if (!launch.constant.empty()) launch.constant = statement.constant;
  launch.symbol.clear();
  launch.arguments.clear();
  for (const std::string& name : call_arguments(proposal_for(callee, candidate, scope), scope))
    launch.arguments.push_back(launch_argument(*scope.find(name)));
  return launch;
}

detail::SetUp with_tolerance(const DeclaredCase& declared, std::optional<double> tolerance, int border,
                             const detail::SetUp& set_up) {
  const BufferSpec& output = declared.buffers[declared.first_output()];
  const Buffer<std::uint8_t> image{declared.first_output(), output.count};
  const bool is_image = BufferShape(output).is_image && declared.answer;
  // An exact workload declares its own tolerance.
  if (is_image && !tolerance) tolerance = output.tolerance ? output.tolerance : declared.tolerance;
  // Kept across frames, so that a dark frame is not mistaken for a mask.
  const auto levels = std::make_shared<double>(0);
  return [=](Setup& setup) {
    // Inside a pipeline's chain, a stage has no right answer and no check.
    if ((is_image || tolerance) && setup.prepared.right.buffers != nullptr) {
      if (!tolerance) *levels = std::max(*levels, default_levels(setup.prepared.right[image], image.size()));
      const double allowed = tolerance.value_or(*levels);
      setup.tolerance(allowed, border);
      if (is_image || allowed > 0)
        setup.note(
            (allowed > 0 ? fmt::format("checked with a tolerance of {:g}", allowed) : "checked exactly") +
            (border > 0 ? fmt::format(", but for a border of {}", border) : ""));
    }
    return set_up(setup);
  };
}

}  // namespace photofinish::user
