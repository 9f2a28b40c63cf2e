// A kernel's name and parameters.
#pragma once

#include <string>
#include <vector>

namespace photofinish::user {

struct Parameter {
  std::string type;        ///< Without const and restrict.
  bool read_only = false;  ///< It points to const.
  std::string name;        ///< In lower case; empty where it is not known.

  [[nodiscard]] bool is_pointer() const { return type.ends_with('*'); }
  [[nodiscard]] bool is_real() const { return type == "float" || type == "double"; }
  [[nodiscard]] bool is_whole() const;
};

struct Declaration {
  std::string name;  ///< With its namespaces and template arguments.
  std::vector<Parameter> parameters;

  /// Without those.
  [[nodiscard]] std::string plain_name() const;
  /// Whether `entry` means it. That may leave out the namespaces, and the template arguments.
  [[nodiscard]] bool is_named(const std::string& entry) const;
};

/// From a demangled function, such as "void ns::product<16>(float const*, int)".
Declaration parse_declaration(std::string_view text);

}  // namespace photofinish::user
