// A --kernel file in Python, as a row of a case.
#pragma once

#include "app/engine/observer.hpp"
#include "app/engine/variant.hpp"
#include "app/user/kernels/kernel_source.hpp"

namespace photofinish::user {

/// A file that cannot be imported or called is a UsageError; or with `keep_going`, a failed row. `defines`
/// take the place of the file's own constants.
Variant python_row(const KernelSource& source, const Defines& defines, const DeclaredCase& declared,
                   bool keep_going, Observer& observer);

}  // namespace photofinish::user
