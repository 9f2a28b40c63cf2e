// Which of a file's kernels is meant, and whether its parameters fit the case.
#pragma once

#include <span>

#include "app/engine/declared_case.hpp"
#include "app/user/kernel_source.hpp"

namespace photofinish::user {

struct Declaration {
  std::string name;                ///< With its namespaces and template arguments.
  std::vector<std::string> types;  ///< Without const and restrict.
};

/// From a demangled function, such as "void ns::product<16>(float const*, int)".
Declaration parse_declaration(std::string_view text);

using Signature = std::vector<KernelArgument>;

/// The first of the case's that fits, or null.
const Signature* fitting_signature(const Declaration& kernel, const DeclaredCase& declared);

/// Such as "const float*".
std::string type_of(const KernelArgument& argument, const DeclaredCase& declared);

/// Such as "(const float* A, int N)".
std::string spelled_out(const Signature& signature, const DeclaredCase& declared);

/// The one that --entry names, or else the only one that fits. Throws a UsageError that shows what would fit.
std::size_t choose_kernel(std::span<const Declaration> kernels, const KernelSource& source,
                          const DeclaredCase& declared);

}  // namespace photofinish::user
