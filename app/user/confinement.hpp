// A kernel file is untrusted. The processes that run it permanently drop the rights that it does not need,
// which Linux allows without privileges.
#pragma once

#include <filesystem>
#include <vector>

namespace photofinish::user {

/// From now on, files can be created or changed only under these folders. Landlock binds only this thread and
/// those that it starts, so call this before starting any. Returns false if the system has no Landlock.
bool confine_writes(const std::vector<std::filesystem::path>& folders);

/// From now on, no thread can open a connection, nor change a file's mode, owner or times, which Landlock
/// allows. Open the card first, as its driver may talk to a daemon. Returns false if the system refuses.
bool forbid_connections();

}  // namespace photofinish::user
