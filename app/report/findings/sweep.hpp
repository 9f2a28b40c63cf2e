// One job at several sizes, and from which size the GPU wins.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "app/record/record.hpp"

namespace photofinish {

/// Cases that differ in size alone, or in their batch alone, smallest first. Most have just one.
using Sweep = std::vector<const CaseResult*>;

std::vector<Sweep> sweeps_of(std::span<const CaseResult> cases);

bool is_over_batches(const Sweep& sweep);

/// What tells a case from the others of its sweep: its size as --size takes it, such as "512" for 512x512, or
/// its batch.
std::string size_of(const CaseResult* result, const Sweep& sweep);

/// Such as "blur 16 to 2048, grey, window 5".
std::string sweep_title(const Sweep& sweep);

/// `some` of a sweep's cases, in its order, such as "16 to 128 and 1024". All of a sweep whose
/// shapes differ are counted, such as "40 shapes".
std::string sizes_text(const Sweep& some, const Sweep& sweep);

/// A sweep's sizes, by how the GPU did against the CPU there.
struct BreakEven {
  Sweep wins;
  Sweep does_not_win;  ///< It is slower, or ties.
  Sweep undecided;
  Sweep not_timed;  ///< One side has no time there.
  const CaseResult* from =
      nullptr;  ///< It wins here and at every larger size that was compared. Null for none.

  [[nodiscard]] std::size_t compared() const { return wins.size() + does_not_win.size() + undecided.size(); }
};

/// With transfers from that kind of memory; given none, for the kernel only.
BreakEven break_even(const Sweep& sweep, std::optional<HostMemory> transfers);

/// Where the GPU wins, in a few words: such as "from 256", or "at no size".
std::string break_even_phrase(const BreakEven& found, const Sweep& sweep);

}  // namespace photofinish
