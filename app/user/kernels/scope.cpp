#include "app/user/kernels/scope.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "app/support/text.hpp"

namespace photofinish::user {
namespace {

std::string element_name(ElementType element) {
  using enum detail::ElementType;
  static const std::map<ElementType, std::string> names{
      {i8, "signed char"}, {u8, "unsigned char"},   {i16, "short"}, {u16, "unsigned short"},
      {i32, "int"},        {u32, "unsigned int"},   {i64, "long"},  {u64, "unsigned long"},
      {f16, "__half"},     {bf16, "__nv_bfloat16"}, {f32, "float"}, {f64, "double"},
      {other, "void"}};
  return names.at(element);
}

/// A separable filter has 1-D weights, but many kernels want the 2-D mask.
std::vector<float> as_square(const std::vector<float>& taps, int window) {
  if (std::ssize(taps) != window || window == 1) return taps;
  std::vector<float> square;
  for (const float down : taps) {
    for (const float across : taps) square.push_back(down * across);
  }
  return square;
}

}  // namespace

std::optional<std::size_t> buffer_of(const KernelArgument& argument) {
  const auto* place = std::get_if<KernelArgument::BufferIndex>(&argument.value);
  return place != nullptr ? std::optional(place->index) : std::nullopt;
}

CallScope::CallScope(const DeclaredCase& declared_case) : declared(declared_case) {
  const auto add = [&](const KernelArgument& argument) {
    if (find(argument.name) == nullptr) names_.push_back(argument);
  };
  for (const auto& signature : declared.signatures) std::ranges::for_each(signature, add);
  own_names_ = names_.size();

  const std::vector<BufferSpec> buffers = laid_out_buffers(declared, {.transposed = true});
  for (std::size_t i = declared.buffers.size(); i < buffers.size(); ++i) {
    KernelArgument transposed(Buffer<std::byte>{i, 0});
    transposed.name = buffers[i].name;
    add(transposed);
  }
  if (!has_pixels(declared) || find("window") == nullptr) return;
  const auto window = static_cast<int>(product("window"));
  add({"radius", window / 2});
  if (find("taps") == nullptr) return;
  const std::vector<float> square = as_square(std::get<std::vector<float>>(find("taps")->value), window);
  add({"square_taps", square});
  // A convolution in the strict sense takes its weights backwards.
  if (const std::vector<float> flipped(square.rbegin(), square.rend()); flipped != square)
    add({"flipped_taps", flipped});
}

const KernelArgument* CallScope::find(std::string_view name) const {
  const auto found = std::ranges::find(names_, name, &KernelArgument::name);
  return found == names_.end() ? nullptr : &*found;
}

std::int64_t CallScope::product(const std::string& factors) const {
  std::int64_t value = 1;
  for (const std::string& factor : split(factors, "*")) {
    const KernelArgument* named = find(factor);
    value *= named != nullptr ? std::get<int>(named->value) : std::stoll(factor);
  }
  return value;
}

std::string CallScope::name_for(std::int64_t value) const {
  const auto found = std::ranges::find_if(names_, [&](const KernelArgument& each) {
    return std::holds_alternative<int>(each.value) && std::get<int>(each.value) == value;
  });
  return found == names_.end() ? std::to_string(value) : found->name;
}

std::string CallScope::type_of(const KernelArgument& argument, BufferLayout buffer_layout) const {
  const std::optional<std::size_t> index = buffer_of(argument);
  if (!index) return std::holds_alternative<int>(argument.value) ? "int" : "float*";
  buffer_layout.transposed = true;
  const BufferSpec buffer = laid_out_buffers(declared, buffer_layout).at(*index);
  const bool four_bytes = *index < declared.buffers.size() &&
                          BufferShape(declared.buffers[*index]).is_image && BufferShape(buffer).channels == 4;
  return (four_bytes ? "uchar4" : element_name(buffer.element)) + "*";
}

const BufferSpec& CallScope::covered() const {
  const BufferSpec& output = declared.buffers[declared.first_output()];
  const std::vector<std::int64_t>& input = declared.buffers.front().sides;
  const bool turned =
      declared.buffers.size() == 2 && input.size() == 2 && output.sides == std::vector{input[1], input[0]};
  return turned || is_reduction(declared) ? declared.buffers.front() : output;
}

std::string CallScope::spelled_out(const std::vector<KernelArgument>& signature) const {
  std::vector<std::string> parameters;
  for (const KernelArgument& argument : signature) {
    const std::optional<std::size_t> index = buffer_of(argument);
    const bool read_only =
        index ? !declared.buffers[*index].is_written() : !std::holds_alternative<int>(argument.value);
    parameters.push_back(
        fmt::format("{}{} {}", read_only ? "const " : "", type_of(argument, {}), argument.name));
  }
  return fmt::format("({})", fmt::join(parameters, ", "));
}

}  // namespace photofinish::user
