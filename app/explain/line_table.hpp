// From an offset in a kernel's machine code to its line of source, by the DWARF line table of its cubin.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "app/explain/profile.hpp"

namespace photofinish::explain {

class LineTable {
 public:
  /// It is empty for a cubin that was built without -lineinfo.
  LineTable(std::string cubin, const std::string& symbol);

  /// Where a library's function was inlined, the line is that of the call.
  [[nodiscard]] SourcePlace place_of(std::uint64_t offset) const;

 private:
  std::map<std::uint64_t, SourcePlace> starts_;
};

}  // namespace photofinish::explain
