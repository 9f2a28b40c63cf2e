// What a kernel's parameters may be, from their types and names.
#include <fmt/format.h>

#include <algorithm>

#include "app/support/text.hpp"
#include "app/user/kernels/sizes.hpp"

namespace photofinish::user {
namespace {

bool is_stride(const Parameter& parameter) {
  return parameter.is_whole() &&
         (parameter.name.starts_with("ld") || sounds_like(parameter.name, {"stride", "pitch", "step"}));
}

/// A user-defined type, such as struct Pixel { unsigned char r, g, b; }.
bool is_struct(const std::string& pointer) {
  return !sounds_like(pointer,
                      {"char", "short", "int*", "long", "float", "double", "bool", "void", "half", "**"});
}

/// The ways in which a pointer of that type may hold an image.
std::vector<Pixel> pixels_for(const std::string& type, const BufferShape& image) {
  using enum Pixel;
  static const std::map<std::string, std::vector<Pixel>> grey{{"unsigned char*", {u8}},
                                                              {"char*", {u8}},
                                                              {"int*", {i32}},
                                                              {"unsigned int*", {i32}},
                                                              {"float*", {f32}}};
  static const std::map<std::string, std::vector<Pixel>> colour{{"unsigned char*", {u8, rgba}},
                                                                {"char*", {u8}},
                                                                {"uchar3*", {u8}},
                                                                {"uchar4*", {rgba, bgra}},
                                                                {"int*", {i32, rgba, bgra}},
                                                                {"unsigned int*", {i32, rgba, bgra}},
                                                                {"float*", {f32}},
                                                                {"float3*", {f32}}};
  const auto& table = image.channels == 1 ? grey : colour;
  if (table.contains(type)) return table.at(type);
  return image.channels > 1 && is_struct(type) ? std::vector{u8, rgba, f32, i32} : std::vector<Pixel>();
}

/// The number type that this pointer implies. A workload with --precision has its own doubles.
std::optional<Numbers> numbers_for(const std::string& type, const DeclaredCase& declared) {
  if (type == "float*") return Numbers::as_declared;
  if (type == "int*" || type == "unsigned int*") return Numbers::i32;
  if (type == "double*" && !declared.params.values.contains("precision")) return Numbers::f64;
  return std::nullopt;
}

/// Every way to give each pointer a buffer of its own. The other parameters' texts stay empty.
class PointerChoices {
 public:
  PointerChoices(const Declaration& kernel, const KernelSource& source, const CallScope& scope)
      : kernel_(kernel), source_(source), scope_(scope), declared_(scope.declared) {
    extend({.buffer_layout = {.rgb = source.rgb}});
  }

  std::vector<Arguments> all;

 private:
  void extend(Arguments so_far) {
    if (so_far.texts.size() == kernel_.parameters.size()) return finish(so_far);
    const Parameter& parameter = kernel_.parameters[so_far.texts.size()];
    if (!parameter.is_pointer()) {
      so_far.texts.emplace_back();
      return extend(so_far);
    }
    for (const KernelArgument& each : scope_.names()) {
      if (!std::holds_alternative<int>(each.value) && !mentions(so_far.texts, each.name))
        give(each, parameter, so_far);
    }
  }

  void give(const KernelArgument& argument, const Parameter& parameter, Arguments extended) {
    extended.texts.push_back(argument.name);
    const std::optional<std::size_t> index = buffer_of(argument);
    const bool own = index && *index < declared_.buffers.size();
    const bool written = own && declared_.buffers[*index].is_written();
    if (written && parameter.read_only) return;
    // Reading a matrix transposed is a bug, unless a name shows that it is intended.
    if (index && !own && !sounds_like(parameter.name, {"=at", "=bt", "_t", "trans"}) &&
        !sounds_like(lower_case(kernel_.plain_name()), {"trans", "_nt", "_tn"}))
      return;
    extended.buffer_layout.transposed = extended.buffer_layout.transposed || (index && !own);
    if (!written && sounds_like(parameter.name, {"out", "dst", "dest", "res", "odata", "c", "=d_c"}))
      extended.doubt += 3;
    if (index && has_plain_floats(declared_)) return give_numbers(parameter, extended);
    if (!own || !BufferShape(declared_.buffers[*index]).is_image) {
      const std::string type = scope_.type_of(argument, {});
      if (type == "void*" || type == parameter.type) extend(extended);
      return;
    }
    for (const Pixel pixel : pixels_for(parameter.type, BufferShape(declared_.buffers[*index]))) {
      (written ? extended.buffer_layout.output : extended.buffer_layout.input) = pixel;
      if (allows(pixel, written, BufferShape(declared_.buffers[*index]))) extend(extended);
      extended.doubt += 2;
    }
  }

  /// All its pointers must be to the same type.
  void give_numbers(const Parameter& parameter, Arguments extended) {
    const std::optional<Numbers> numbers = numbers_for(parameter.type, declared_);
    const bool first = std::ranges::count(extended.texts, "") + 1 == std::ssize(extended.texts);
    if (!numbers || numbers != source_.numbers.value_or(first ? *numbers : extended.buffer_layout.numbers))
      return;
    extended.buffer_layout.numbers = *numbers;
    extend(extended);
  }

  [[nodiscard]] bool allows(Pixel pixel, bool written, const BufferShape& image) const {
    if (!source_.pixels) return true;
    const Pixel asked = written ? source_.pixels->second : source_.pixels->first;
    return pixel == asked || (image.channels == 1 && pixel == Pixel::u8 && asked >= Pixel::rgba);
  }

  /// The argument position of each buffer or its transpose. None if one appears twice.
  [[nodiscard]] std::optional<std::map<std::size_t, std::size_t>> places_in(
      const Arguments& arguments) const {
    std::map<std::size_t, std::size_t> places;
    for (std::size_t place = 0; place < arguments.texts.size(); ++place) {
      const KernelArgument* argument = scope_.find(arguments.texts[place]);
      std::optional<std::size_t> index = argument != nullptr ? buffer_of(*argument) : std::nullopt;
      if (index && *index >= declared_.buffers.size())
        index = transposable(declared_)[*index - declared_.buffers.size()];
      if (index && !places.emplace(*index, place).second) return std::nullopt;
    }
    return places;
  }

  void finish(Arguments arguments) {
    const auto places = places_in(arguments);
    if (!places || std::ranges::count_if(arguments.texts, is_weights) > 1) return;
    for (const KernelArgument& usual : declared_.signatures.front()) {
      const std::optional<std::size_t> index = buffer_of(usual);
      if (!index || places->contains(*index)) continue;
      if (index != in_place_input(declared_)) return;
      arguments.buffer_layout.start = Start::last_input;
    }
    // Usually the inputs come in their order, and the output after them all or before them all.
    const std::size_t output = declared_.first_output();
    for (const auto& [first, first_place] : *places) {
      for (const auto& [second, second_place] : *places) {
        if (first < second && first_place > second_place) arguments.doubt += second == output ? 1 : 2;
      }
    }
    if (arguments.buffer_layout.transposed || mentions(arguments.texts, "square_taps")) arguments.doubt += 1;
    if (mentions(arguments.texts, "flipped_taps")) arguments.doubt += 3;
    add_each_order_of_colours(std::move(arguments));
  }

  /// Channel order matters only if channels mix.
  void add_each_order_of_colours(Arguments arguments) {
    const std::size_t output = declared_.first_output();
    BufferLayout& buffer_layout = arguments.buffer_layout;
    const bool mixes = has_pixels(declared_) && BufferShape(declared_.buffers[0]).channels >
                                                    BufferShape(declared_.buffers[output]).channels;
    if (!mixes && buffer_layout.input != buffer_layout.output &&
        std::max(buffer_layout.input, buffer_layout.output) >= Pixel::rgba)
      return;
    all.push_back(arguments);
    if (!mixes || buffer_layout.rgb || buffer_layout.input >= Pixel::rgba) return;
    buffer_layout.rgb = true;
    arguments.doubt += 1;
    all.push_back(arguments);
  }

  const Declaration& kernel_;
  const KernelSource& source_;
  const CallScope& scope_;
  const DeclaredCase& declared_;
};

/// The row stride of the buffer at `place`: in elements, or for a pitch in bytes.
std::string stride_of(const Declaration& kernel, const Arguments& arguments, std::size_t place, bool in_bytes,
                      const CallScope& scope) {
  const BufferSpec buffer = laid_out_buffers(scope.declared, arguments.buffer_layout)
                                .at(buffer_of(*scope.find(arguments.texts[place])).value());
  const std::string& type = kernel.parameters[place].type;
  const BufferShape layout(buffer);
  std::int64_t each = type.ends_with("3*") || type.ends_with("4*") || is_struct(type) ? 1 : layout.channels;
  if (in_bytes) each = layout.channels * static_cast<std::int64_t>(buffer.element_bytes);
  return scope.name_for(layout.width) + (each == 1 ? "" : fmt::format(" * {}", each));
}

/// If each buffer has a stride, they pair up in order. Otherwise a stride is the preceding buffer's.
void fill_in_strides(const Declaration& kernel, Arguments& arguments, const CallScope& scope) {
  std::vector<std::size_t> buffers;
  std::vector<std::size_t> strides;
  for (std::size_t i = 0; i < arguments.texts.size(); ++i) {
    if (kernel.parameters[i].is_pointer() && buffer_of(*scope.find(arguments.texts[i]))) buffers.push_back(i);
    if (is_stride(kernel.parameters[i])) strides.push_back(i);
  }
  for (std::size_t i = 0; i < strides.size(); ++i) {
    const auto before =
        std::max<std::ptrdiff_t>(1, std::ranges::lower_bound(buffers, strides[i]) - buffers.begin());
    const std::size_t buffer = buffers.at(strides.size() == buffers.size() ? i : before - 1);
    const bool in_bytes = sounds_like(kernel.parameters[strides[i]].name, {"pitch", "step"});
    arguments.texts[strides[i]] = stride_of(kernel, arguments, buffer, in_bytes, scope);
  }
}

/// For an image, a real number can only be a threshold's level or a blur's sigma. Empty if the case has
/// neither.
std::string real_for_images(const CallScope& scope) {
  if (scope.find("level") != nullptr) return "level";
  const auto sigma = scope.declared.params.values.find("sigma");
  if (sigma == scope.declared.params.values.end()) return "";
  const double given = std::get<double>(sigma->second);
  return fmt::format("{:#g}", given > 0 ? given : 0.15 * static_cast<double>(scope.product("window")) + 0.35);
}

/// As in BLAS, the first float is alpha (1), and the second beta (0).
void fill_in_numbers(const Declaration& kernel, Arguments& arguments, const std::vector<std::string>& sizes,
                     const CallScope& scope) {
  auto size = sizes.begin();
  bool has_alpha = false;
  for (std::size_t i = 0; i < arguments.texts.size(); ++i) {
    const Parameter& parameter = kernel.parameters[i];
    if (parameter.is_whole() && !is_stride(parameter)) arguments.texts[i] = *size++;
    if (parameter.is_real() && has_pixels(scope.declared)) arguments.texts[i] = real_for_images(scope);
    if (!parameter.is_real() || has_pixels(scope.declared)) continue;
    const bool beta =
        sounds_like(parameter.name, {"beta"}) || (has_alpha && !sounds_like(parameter.name, {"alpha"}));
    has_alpha = has_alpha || !beta;
    arguments.texts[i] = std::string(beta ? "0.0" : "1.0") + (parameter.type == "float" ? "f" : "");
  }
}

}  // namespace

std::vector<Arguments> plausible_arguments(const Declaration& kernel, const KernelSource& source,
                                           const CallScope& scope) {
  std::vector<std::string> size_names;
  for (const Parameter& parameter : kernel.parameters) {
    if (parameter.is_whole() && !is_stride(parameter)) size_names.push_back(parameter.name);
    const bool known =
        parameter.is_pointer() || parameter.is_whole() ||
        (parameter.is_real() && (!has_pixels(scope.declared) || !real_for_images(scope).empty()));
    if (!known) return {};
  }
  const std::vector<Arguments> orders = plausible_sizes(size_names, scope);
  std::vector<Arguments> all;
  for (Arguments pointers : PointerChoices(kernel, source, scope).all) {
    fill_in_strides(kernel, pointers, scope);
    for (const Arguments& sizes : orders) {
      Arguments& arguments = all.emplace_back(pointers);
      fill_in_numbers(kernel, arguments, sizes.texts, scope);
      arguments.doubt += sizes.doubt;
    }
  }
  std::ranges::stable_sort(all, {}, &Arguments::doubt);
  return all;
}

}  // namespace photofinish::user
