// One job at several sizes, and from which size the GPU wins.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "app/record/record.hpp"

namespace photofinish {

/// Cases that differ in size alone, smallest first. Most have just one.
using Sweep = std::vector<const CaseResult*>;

std::vector<Sweep> sweeps_of(std::span<const CaseResult> cases);

/// A case's size as --size takes it: "512" for 512x512.
std::string size_of(const CaseResult* result);

/// Such as "blur 16 to 2048, grey, window 5".
std::string sweep_title(const Sweep& sweep);

/// `some` of a sweep's cases, in its order, such as "16 to 128 and 1024".
std::string sizes_text(const Sweep& some, const Sweep& sweep);

/// The sizes at which the GPU and the CPU both have a time, by how the GPU did there.
struct BreakEven {
  Sweep wins;
  Sweep does_not_win;  ///< It is slower, or ties.
  Sweep undecided;
  const CaseResult* from =
      nullptr;  ///< It wins here and at every larger size that was compared. Null for none.

  [[nodiscard]] std::size_t compared() const { return wins.size() + does_not_win.size() + undecided.size(); }
};

/// With transfers from that kind of memory; given none, for the kernel only.
BreakEven break_even(const Sweep& sweep, std::optional<HostMemory> transfers);

/// Which variant is fastest at which sizes.
std::string sweep_answer(const Sweep& sweep);

/// Where the GPU wins, and when its start-up has paid off. Empty without a time on each side.
std::string break_even_answer(const Sweep& sweep, const Machine& machine);

}  // namespace photofinish
