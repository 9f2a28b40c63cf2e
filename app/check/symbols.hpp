// From an address in a program or a library to its function, file and line.
#pragma once

#include <memory>

#include "app/check/trace.hpp"

struct Dwfl;

namespace photofinish::check {

/// Demangled, and without its parameters.
std::string function_name(std::string symbol);

class Symbols {
 public:
  /// From the innermost outward: there are several where functions were inlined.
  const std::vector<Frame>& frames_at(const std::string& module, std::uint64_t offset);

 private:
  std::map<std::string, std::shared_ptr<Dwfl>> modules_;
  std::map<std::pair<std::string, std::uint64_t>, std::vector<Frame>> known_;
};

}  // namespace photofinish::check
