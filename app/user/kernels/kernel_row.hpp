// A user's kernel as a row of one case, with all that its trial found out.
#pragma once

#include "app/engine/variant.hpp"
#include "app/user/kernels/trial.hpp"

namespace photofinish::user {

/// Why a kernel is not meant for a case; empty if it may be.
std::string misfit_of(const Callee& callee, const Finding& finding, const DeclaredCase& declared);

Variant kernel_row(const Callee& callee, const Finding& finding, const CompiledCall& statement,
                   const DeclaredCase& declared);

/// For a source that was not built.
Variant empty_row(const KernelSource& source);

}  // namespace photofinish::user
