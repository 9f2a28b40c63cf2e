// Builds a user's file, and finds what to call.
#pragma once

#include "app/user/kernels/candidate_call.hpp"

namespace photofinish::user {

/// Builds the file, and finds the kernel that --entry names or else the only one that can be for this case.
/// Throws a CompileError, or a NoKernel. `scope` is of a case with distinct dimensions, `asked` of the
/// user's.
Callee build_callee(Compiler& compiler, const KernelSource& source, const CallScope& scope,
                    const CallScope& asked);

/// Compiles the call that a trial proposed into a library.
CompiledCall build_statement(Compiler& compiler, const Callee& callee, const KernelSource& proposal,
                             const CallScope& scope);

/// The file has no kernel for this case. The message says what would fit.
struct NoKernel : UsageError {
  using UsageError::UsageError;
};

/// For a case with no reference: the file's `reference` becomes that, and the variant cpu-user.
void give_reference(Compiler& compiler, const Callee& callee, DeclaredCase& declared);

}  // namespace photofinish::user
