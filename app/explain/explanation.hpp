// From a kernel's profile to what the record says of it. This is a pure function.
#pragma once

#include "app/explain/profile.hpp"

namespace photofinish::explain {

Explanation explanation_of(const Profile& profile);

/// For a kernel that has no profile.
Explanation not_counted(const std::string& why);

}  // namespace photofinish::explain
