#include "app/user/kernels/reading.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "app/user/kernels/call_library.hpp"

namespace photofinish::user {
namespace {

constexpr std::size_t most_readings = 300;

/// The statement is taken as written. What is left open is the order of the colours, and whether it works in
/// place.
std::vector<Arguments> arguments_of_call(const KernelSource& source, const Scope& scope) {
  const Arguments usual{call_arguments(source, scope), call_holding(source, scope)};
  std::vector<Arguments> all{usual};
  const DeclaredCase& declared = scope.declared;
  if (has_pixels(declared) && !source.rgb && usual.holding.input < Pixel::rgba &&
      Layout(declared.buffers[0]).channels > Layout(scope.covered()).channels)
    all.emplace_back(usual).holding.rgb = true;
  if (const auto last = in_place_input(declared);
      last && !mentions(tokens_of(source.call.value()), declared.buffers[*last].name))
    all.front().holding.start = Start::last_input;
  return all;
}

std::string blocks_for(const std::string& extent, int tile) {
  return tile == 1 || extent == "1" ? extent : fmt::format("ceil_div({}, {})", extent, tile);
}

std::string dimensions(const std::string& x, const std::string& y) {
  return y == "1" ? x : fmt::format("dim3({}, {})", x, y);
}

std::string statement_of(const Declaration& kernel, const Reading& reading, const Scope& scope) {
  std::vector<std::string> arguments = reading.arguments.texts;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Parameter& parameter = kernel.parameters[i];
    if (parameter.is_pointer() &&
        parameter.type != scope.type_of(*scope.find(arguments[i]), reading.arguments.holding))
      arguments[i] = fmt::format("({}){}", parameter.type, arguments[i]);
  }
  const Cover& cover = reading.cover;
  return fmt::format("{}<<<{}, {}, {}, stream>>>({})", kernel.name,
                     dimensions(blocks_for(cover.across, cover.tile.x), blocks_for(cover.down, cover.tile.y)),
                     dimensions(std::to_string(cover.block.x), std::to_string(cover.block.y)),
                     cover.shared_bytes, fmt::join(arguments, ", "));
}

std::string for_a_shell(const std::string& text) {
  std::string quoted = "'";
  for (const char letter : text) quoted += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return quoted + "'";
}

}  // namespace

bool Callee::is_given(const std::string& name, const Reading& reading) const {
  return mentions(tokens_of(source.call.value_or(fmt::format("{}", fmt::join(reading.arguments.texts, " ")))),
                  name);
}

int Callee::sizes_given(const Reading& reading, const Scope& scope) const {
  return static_cast<int>(std::ranges::count_if(scope.names(), [&](const KernelArgument& each) {
    return std::holds_alternative<int>(each.value) && is_given(each.name, reading);
  }));
}

std::vector<Reading> plausible_readings(const Callee& callee, const Scope& scope) {
  const KernelSource& source = callee.source;
  std::vector<Reading> readings;
  const std::vector<Cover> covers = plausible_covers(callee, scope);
  for (const Arguments& arguments : source.call
                                        ? arguments_of_call(source, scope)
                                        : plausible_arguments(callee.kernel.declaration, source, scope)) {
    for (const Cover& cover : covers) readings.push_back({arguments, cover});
  }
  std::ranges::stable_sort(readings, {},
                           [](const Reading& each) { return each.arguments.doubt + each.cover.doubt; });
  if (readings.size() > most_readings) readings.resize(most_readings);
  return readings;
}

std::string as_options(const Callee& callee, const Reading& reading, const Scope& scope) {
  const Holding& holding = reading.arguments.holding;
  const auto name_of = [](Pixel pixel) { return pixel_names.at(static_cast<std::size_t>(pixel)); };
  const auto type_with = [&](Pixel output) {
    return scope.type_of(Buffer<std::byte>{scope.declared.first_output(), 0}, {.output = output});
  };
  std::string options;
  if (type_with(holding.output) != type_with(holding.input)) {
    options = fmt::format("--pixel {},{} ", name_of(holding.input), name_of(holding.output));
  } else if (holding.input != Pixel::u8) {
    options = fmt::format("--pixel {} ", name_of(holding.input));
  }
  if (holding.rgb) options += "--rgb ";
  if (holding.start == Start::zero && holding.values_per_sum == 0) options += "--zero-output ";
  const std::optional<std::string>& call = callee.source.call;
  return options + "--call " +
         for_a_shell(call ? *call : statement_of(callee.kernel.declaration, reading, scope));
}

}  // namespace photofinish::user
