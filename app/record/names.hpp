// The words for the record's enumerations, in files and in reports alike.
#pragma once

#include <array>
#include <string_view>

#include "app/record/record.hpp"

namespace photofinish {

template <std::size_t Count>
using Names = std::array<std::string_view, Count>;

constexpr Names<2> names_of(Processor /*any*/) { return {"cpu", "gpu"}; }
constexpr Names<4> names_of(Status /*any*/) { return {"ok", "wrong", "failed", "skipped"}; }
constexpr Names<2> names_of(Skip /*any*/) { return {"too-slow", "profiled"}; }
constexpr Names<3> names_of(Bound /*any*/) { return {"memory", "compute", "launch"}; }
constexpr Names<3> names_of(CacheState /*any*/) { return {"cold", "mixed", "warm"}; }
constexpr Names<4> names_of(HostMemory /*any*/) { return {"pinned", "pageable", "staged", "mapped"}; }
constexpr Names<4> names_of(Verdict /*any*/) { return {"reproduced", "not-reproduced", "skipped", "failed"}; }
constexpr Names<4> names_of(LaunchSource /*any*/) { return {"main", "text", "options", "ours"}; }
constexpr Names<3> names_of(Gate /*any*/) { return {"within", "slower", "undecided"}; }
constexpr Names<3> names_of(Space /*any*/) { return {"global", "shared", "local"}; }
constexpr Names<3> names_of(AccessKind /*any*/) { return {"load", "store", "atomic"}; }
constexpr Names<10> names_of(CauseKind /*any*/) {
  return {"uncoalesced", "bank-conflict", "atomic-contention", "rereads",      "local-memory",
          "idle-lanes",  "few-blocks",    "low-occupancy",     "short-kernel", "debug-build"};
}
constexpr Names<2> names_of(Level /*any*/) { return {"error", "note"}; }
constexpr std::array<const char*, 8> names_of(Part /*any*/) {
  return {"kernels", "copies", "watching", "startup", "waiting", "allocation", "launches", "host"};
}

template <class Enum>
constexpr std::string_view name_of(Enum value) {
  return names_of(value).at(static_cast<std::size_t>(value));
}

constexpr bool is_copied_by_cpu(HostMemory memory) {
  return memory == HostMemory::pageable || memory == HostMemory::staged;
}

constexpr HostMemory other(HostMemory memory) {
  return memory == HostMemory::pageable ? HostMemory::pinned : HostMemory::pageable;
}

}  // namespace photofinish
