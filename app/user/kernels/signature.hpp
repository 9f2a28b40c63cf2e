// A kernel's name and parameters.
#pragma once

#include <string>
#include <vector>

namespace photofinish::user {

struct Parameter {
  std::string type;        ///< Without const and restrict.
  bool read_only = false;  ///< It points to const.
  std::string name;        ///< In lower case; empty where it is not known.

  std::string
      rows;  ///< For a pointer to rows of a fixed length, as in float a[][16], its type as C++ has it.

  [[nodiscard]] bool is_pointer() const { return type.ends_with('*'); }
  [[nodiscard]] bool is_real() const { return type == "float" || type == "double"; }
  [[nodiscard]] bool is_whole() const { return whole_bytes() > 0; }
  [[nodiscard]] int whole_bytes() const;  ///< 0 unless it is a whole number.
};

struct Declaration {
  std::string name;  ///< With its namespaces and template arguments.
  std::vector<Parameter> parameters;

  /// The bare name.
  [[nodiscard]] std::string plain_name() const;
  /// Whether `entry` names it, with or without namespaces and template arguments.
  [[nodiscard]] bool is_named(const std::string& entry) const;
};

/// From a demangled function, such as "void ns::product<16>(float const*, int)".
Declaration parse_declaration(std::string_view text);

Declaration declaration_of(const std::string& symbol);

}  // namespace photofinish::user
