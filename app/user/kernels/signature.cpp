#include "app/user/kernels/signature.hpp"

#include <map>

#include "app/support/mangling.hpp"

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

Parameter parse_parameter(const std::string& text) {
  if (const std::size_t rows = text.find(" (*"); rows != std::string::npos && text.ends_with(']')) {
    Parameter parameter = parse_parameter(text.substr(0, rows) + "*");
    parameter.rows = without(text, {" restrict", " __restrict__"});
    return parameter;
  }
  // The demangler puts a qualifier after what it qualifies, and a space before it.
  std::string type = text + "*";
  for (const char* qualifier : {" __restrict__*", " restrict*", " volatile*", " const*"}) {
    for (std::size_t at = 0; (at = type.find(qualifier)) != std::string::npos;)
      type.erase(at, type.find('*', at) - at);
  }
  type.pop_back();
  return {type, text.find(" const*") != std::string::npos};
}

}  // namespace

int Parameter::whole_bytes() const {
  static const std::map<std::string, int> bytes{
      {"unsigned char", 1}, {"short", 2},        {"unsigned short", 2},
      {"int", 4},           {"unsigned int", 4}, {"long", 8},
      {"unsigned long", 8}, {"long long", 8},    {"unsigned long long", 8}};
  return bytes.contains(type) ? bytes.at(type) : 0;
}

std::string Declaration::plain_name() const {
  const std::string qualified = "::" + name.substr(0, name.find('<'));
  return qualified.substr(qualified.rfind("::") + 2);
}

bool Declaration::is_named(const std::string& entry) const {
  const std::string wanted = "::" + without(entry, {" "});
  const std::string whole = "::" + without(name, {" "});
  return whole.ends_with(wanted) || whole.substr(0, whole.find('<')).ends_with(wanted);
}

Declaration declaration_of(const std::string& symbol) { return parse_declaration(demangle(symbol)); }

Declaration parse_declaration(std::string_view text) {
  std::vector<std::string> parts = split_outside_brackets(without(text, {"(anonymous namespace)::"}), '(');
  Declaration declaration{parts.front().substr(parts.front().starts_with("void ") ? 5 : 0)};
  if (parts.size() < 2 || parts[1].size() < 2) return declaration;
  parts[1].pop_back();
  for (const std::string& each : split_outside_brackets(parts[1], ','))
    declaration.parameters.push_back(parse_parameter(each));
  return declaration;
}

}  // namespace photofinish::user
