#include "app/user/kernels/candidate_call.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "app/user/kernels/call_library.hpp"

namespace photofinish::user {
namespace {

constexpr std::size_t most_candidates = 300;

/// A --call is used as written. Only the channel order, and whether it works in place, are guessed.
std::vector<Arguments> arguments_of_call(const KernelSource& source, const CallScope& scope) {
  const Arguments usual{call_arguments(source, scope), layout_of_call(source, scope)};
  std::vector<Arguments> all{usual};
  const DeclaredCase& declared = scope.declared;
  if (has_pixels(declared) && !source.rgb && usual.buffer_layout.input < Pixel::rgba &&
      BufferShape(declared.buffers[0]).channels > BufferShape(scope.covered()).channels)
    all.emplace_back(usual).buffer_layout.rgb = true;
  if (const auto last = in_place_input(declared);
      last && !mentions(tokens_of(source.call.value()), declared.buffers[*last].name))
    all.front().buffer_layout.start = Start::last_input;
  return all;
}

std::string blocks_for(const std::string& extent, int tile) {
  return tile == 1 || extent == "1" ? extent : fmt::format("ceil_div({}, {})", extent, tile);
}

std::string dimensions(const std::string& x, const std::string& y, const std::string& z) {
  if (z != "1") return fmt::format("dim3({}, {}, {})", x, y, z);
  return y == "1" ? x : fmt::format("dim3({}, {})", x, y);
}

std::string statement_of(const Callee& callee, const CandidateCall& candidate, const CallScope& scope) {
  const Declaration& kernel = callee.kernel.declaration;
  std::vector<std::string> arguments = candidate.arguments.texts;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Parameter& parameter = kernel.parameters[i];
    const std::string& type = parameter.rows.empty() ? parameter.type : parameter.rows;
    if (parameter.is_pointer() &&
        type != scope.type_of(*scope.find(arguments[i]), candidate.arguments.buffer_layout))
      arguments[i] = fmt::format("({}){}", type, arguments[i]);
  }
  const std::string entry = callee.source.entry.value_or("");
  std::string name = entry.find('<') != std::string::npos ? entry : kernel.name;
  const std::string plain = kernel.plain_name();
  if (scope.find(plain) != nullptr || plain == "grid" || plain == "block" || plain == "stream")
    name.insert(0, "::");

  const LaunchGeometry& geometry = candidate.geometry;
  constexpr std::uint64_t default_shared_limit_bytes = 48 << 10;
  const std::string shared_opt_in =
      geometry.shared_bytes + callee.kernel.resources.shared_bytes <= default_shared_limit_bytes
          ? ""
          : fmt::format("cudaFuncSetAttribute({}, cudaFuncAttributeMaxDynamicSharedMemorySize, {}); ", name,
                        geometry.shared_bytes);
  return fmt::format("{}{}<<<{}, {}, {}, stream>>>({})", shared_opt_in, name,
                     dimensions(blocks_for(geometry.across, geometry.tile.x),
                                blocks_for(geometry.down, geometry.tile.y), geometry.layers),
                     dimensions(std::to_string(geometry.block.x), std::to_string(geometry.block.y),
                                std::to_string(geometry.block_layers)),
                     geometry.shared_bytes, fmt::join(arguments, ", "));
}

/// Repeats each of `all` for each way to fill a filter's __constant__ array, unless an argument has the
/// weights.
std::vector<Arguments> with_weights(const std::vector<Arguments>& all, const Callee& callee,
                                    const CallScope& scope) {
  if (!callee.kernel.unfilled || scope.find("square_taps") == nullptr) return all;
  const auto side = static_cast<int>(std::sqrt(callee.kernel.unfilled->bytes / sizeof(float)));
  std::vector<Arguments> filled;
  for (Arguments arguments : all) {
    const bool given = !callee.source.call && std::ranges::any_of(arguments.texts, is_weights);
    for (const char* name : {"square_taps", "taps", "flipped_taps"}) {
      if (given || scope.find(name) == nullptr) continue;
      arguments.weights = name;
      filled.push_back(arguments);
      if (side > scope.product("window")) filled.emplace_back(arguments).weights_pitch = side;
      ++arguments.doubt;
    }
    if (given) filled.push_back(arguments);
  }
  return filled;
}

std::string for_a_shell(const std::string& text) {
  std::string quoted = "'";
  for (const char letter : text) quoted += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return quoted + "'";
}

}  // namespace

bool Callee::is_given(const std::string& name, const CandidateCall& candidate) const {
  return mentions(
      tokens_of(source.call.value_or(fmt::format("{}", fmt::join(candidate.arguments.texts, " ")))), name);
}

int Callee::sizes_given(const CandidateCall& candidate, const CallScope& scope) const {
  return static_cast<int>(std::ranges::count_if(scope.names(), [&](const KernelArgument& each) {
    return std::holds_alternative<int>(each.value) && is_given(each.name, candidate);
  }));
}

std::vector<CandidateCall> candidate_calls(const Callee& callee, const CallScope& scope) {
  const KernelSource& source = callee.source;
  std::vector<CandidateCall> candidates;
  const std::vector<LaunchGeometry> geometries = plausible_geometries(callee, scope);
  const std::vector<Arguments> all = source.call
                                         ? arguments_of_call(source, scope)
                                         : plausible_arguments(callee.kernel.declaration, source, scope);
  for (const Arguments& arguments : with_weights(all, callee, scope)) {
    for (const LaunchGeometry& geometry : geometries) candidates.push_back({arguments, geometry});
  }
  std::ranges::stable_sort(
      candidates, {}, [](const CandidateCall& each) { return each.arguments.doubt + each.geometry.doubt; });
  if (candidates.size() > most_candidates) candidates.resize(most_candidates);
  return candidates;
}

KernelSource proposal_for(const Callee& callee, const CandidateCall& candidate, const CallScope& scope) {
  const BufferLayout& buffer_layout = candidate.arguments.buffer_layout;
  const auto type_with = [&](Pixel output) {
    return scope.type_of(Buffer<std::byte>{scope.declared.first_output(), 0}, {.output = output});
  };
  KernelSource proposal = callee.source;
  proposal.pixels = {buffer_layout.input, type_with(buffer_layout.output) == type_with(buffer_layout.input)
                                              ? buffer_layout.input
                                              : buffer_layout.output};
  proposal.numbers = buffer_layout.numbers;
  proposal.rgb = buffer_layout.rgb;
  proposal.zero_output = candidate.arguments.clears_output;
  if (!proposal.call) proposal.call = statement_of(callee, candidate, scope);
  return proposal;
}

std::string as_options(const KernelSource& proposal) {
  const auto name_of = [](Pixel pixel) { return pixel_names.at(static_cast<std::size_t>(pixel)); };
  const auto [input, output] = proposal.pixels.value();
  std::string options;
  if (input != output) {
    options = fmt::format("--pixel {},{} ", name_of(input), name_of(output));
  } else if (input != Pixel::u8) {
    options = fmt::format("--pixel {} ", name_of(input));
  }
  if (proposal.numbers != Numbers::as_declared)
    options +=
        fmt::format("--numbers {} ", number_names.at(static_cast<std::size_t>(proposal.numbers.value())));
  if (proposal.rgb) options += "--rgb ";
  if (proposal.zero_output) options += "--zero-output ";
  return options + "--call " + for_a_shell(proposal.call.value());
}

}  // namespace photofinish::user
