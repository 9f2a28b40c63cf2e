#include "app/user/signature.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "app/support/text.hpp"
#include "photofinish/errors.hpp"

namespace photofinish::user {
namespace {

std::string without(std::string_view text, std::initializer_list<std::string_view> words) {
  std::string rest(text);
  for (const std::string_view word : words) {
    for (std::size_t at = 0; (at = rest.find(word, at)) != std::string::npos;) rest.erase(at, word.size());
  }
  return rest;
}

/// Cuts at each separator that no bracket encloses.
std::vector<std::string> split_outside_brackets(std::string_view text, char separator) {
  std::vector<std::string> parts(1);
  int depth = 0;
  for (const char letter : text) {
    if (letter == separator && depth == 0) {
      parts.emplace_back();
    } else if (letter != ' ' || !parts.back().empty()) {
      parts.back() += letter;
    }
    if (letter == '<' || letter == '(') ++depth;
    if (letter == '>' || letter == ')') --depth;
  }
  return parts;
}

/// As the demangler spells it.
std::string name_of(ElementType element) {
  using enum detail::ElementType;
  static const std::map<ElementType, std::string> names{
      {i8, "signed char"}, {u8, "unsigned char"},   {i16, "short"}, {u16, "unsigned short"},
      {i32, "int"},        {u32, "unsigned int"},   {i64, "long"},  {u64, "unsigned long"},
      {f16, "__half"},     {bf16, "__nv_bfloat16"}, {f32, "float"}, {f64, "double"},
      {other, "void"}};
  return names.at(element);
}

bool accepts(const KernelArgument& argument, const std::string& type, const DeclaredCase& declared) {
  static const std::set<std::string> whole{"int",           "unsigned int", "long",
                                           "unsigned long", "long long",    "unsigned long long"};
  if (std::holds_alternative<int>(argument.value)) return whole.contains(type);
  const std::string wanted = without(type_of(argument, declared), {"const "});
  return wanted == "void*" ? type.ends_with('*') : type == wanted;
}

/// A name may leave out its namespaces, and its template arguments.
bool is_named(const Declaration& kernel, const std::string& entry) {
  const std::string wanted = "::" + without(entry, {" "});
  const std::string whole = "::" + without(kernel.name, {" "});
  return whole.ends_with(wanted) || whole.substr(0, whole.find('<')).ends_with(wanted);
}

std::string listed(std::span<const Declaration> kernels, const std::vector<std::size_t>& chosen,
                   bool with_types) {
  std::vector<std::string> texts;
  texts.reserve(chosen.size());
  for (const std::size_t i : chosen) {
    texts.push_back(kernels[i].name +
                    (with_types ? fmt::format("({})", fmt::join(kernels[i].types, ", ")) : ""));
  }
  std::ranges::sort(texts);
  return fmt::format("{}", fmt::join(texts, ", "));
}

}  // namespace

Declaration parse_declaration(std::string_view text) {
  const std::string plain =
      without(text, {"(anonymous namespace)::", " const", " volatile", " restrict", " __restrict__"});
  std::vector<std::string> parts = split_outside_brackets(plain, '(');
  Declaration declaration{parts.front().substr(parts.front().starts_with("void ") ? 5 : 0)};
  if (parts.size() > 1 && parts[1].size() > 1) {
    parts[1].pop_back();
    declaration.types = split_outside_brackets(parts[1], ',');
  }
  return declaration;
}

std::string type_of(const KernelArgument& argument, const DeclaredCase& declared) {
  const auto* place = std::get_if<KernelArgument::BufferIndex>(&argument.value);
  if (place == nullptr) return std::holds_alternative<int>(argument.value) ? "int" : "const float*";
  const BufferSpec& buffer = declared.buffers[place->index];
  return fmt::format("{}{}*", buffer.is_written() ? "" : "const ", name_of(buffer.element));
}

const Signature* fitting_signature(const Declaration& kernel, const DeclaredCase& declared) {
  const auto found = std::ranges::find_if(declared.signatures, [&](const Signature& signature) {
    return std::ranges::equal(signature, kernel.types,
                              [&](const KernelArgument& argument, const std::string& type) {
                                return accepts(argument, type, declared);
                              });
  });
  return found == declared.signatures.end() ? nullptr : &*found;
}

std::string spelled_out(const Signature& signature, const DeclaredCase& declared) {
  std::vector<std::string> parameters;
  for (const KernelArgument& argument : signature)
    parameters.push_back(type_of(argument, declared) + " " + argument.name);
  return fmt::format("({})", fmt::join(parameters, ", "));
}

std::size_t choose_kernel(std::span<const Declaration> kernels, const KernelSource& source,
                          const DeclaredCase& declared) {
  const auto refusal = [&](const std::string& why) {
    return UsageError(fmt::format("{}: {}", source.path.string(), why));
  };
  std::vector<std::size_t> all;
  std::vector<std::size_t> named;
  std::vector<std::size_t> fitting;
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    all.push_back(i);
    if (source.entry && !is_named(kernels[i], *source.entry)) continue;
    named.push_back(i);
    if (fitting_signature(kernels[i], declared) != nullptr) fitting.push_back(i);
  }
  if (all.empty()) {
    throw refusal(
        "it has no __global__ function; write one, "
        "or name a template's instance, as in --entry 'kernel<16>'");
  }
  if (named.empty()) {
    throw refusal(fmt::format("it has no kernel '{}'; choose --entry from {}", source.entry.value_or(""),
                              listed(kernels, all, false)));
  }
  if (fitting.empty()) {
    throw refusal(fmt::format("{} does not fit this case; the parameters must be {}",
                              listed(kernels, named, true),
                              spelled_out(declared.signatures.front(), declared)));
  }
  if (fitting.size() > 1)
    throw refusal("several kernels fit; choose --entry from " + listed(kernels, fitting, false));
  return fitting.front();
}

}  // namespace photofinish::user
