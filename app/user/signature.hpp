// Which of a file's kernels is meant, and whether its parameters fit the case.
#pragma once

#include <span>

#include "app/user/source.hpp"
#include "app/workloads/kernel_form.hpp"

namespace photofinish::user {

struct Declaration {
  std::string name;                ///< With its namespaces and template arguments.
  std::vector<std::string> types;  ///< Without const and restrict.
};

/// From a demangled function, such as "void ns::product<16>(float const*, int)".
Declaration parse_declaration(std::string_view text);

/// Null if none fits.
const Signature* fitting_signature(const Declaration& kernel, const KernelForm& form);

/// Such as "(const float* A, int N)".
std::string spelled_out(const Signature& signature, const KernelForm& form);

/// The one that --entry names, or else the only one that fits. Throws a UsageError that shows what would fit.
std::size_t choose_kernel(std::span<const Declaration> kernels, const Source& source, const KernelForm& form);

}  // namespace photofinish::user
