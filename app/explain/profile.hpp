// All that is known of one launch of a kernel. Its causes are worked out from this and nothing else.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "app/explain/counts.hpp"
#include "app/explain/kernel_choice.hpp"
#include "app/record/record.hpp"

namespace photofinish::explain {

struct SourcePlace {
  std::string file;  ///< Empty without line information.
  int line = 0;

  /// Such as "main.cu:12".
  [[nodiscard]] std::string where() const {
    return file.substr(file.rfind('/') + 1) + ":" + std::to_string(line);
  }
  auto operator<=>(const SourcePlace&) const = default;
};

/// Its counts are scaled up to the whole grid.
struct Instruction : InstructionCounts {
  SourcePlace place;

  [[nodiscard]] double actual() const { return space == Space::shared ? tally.passes : tally.sectors; }
  [[nodiscard]] double ideal() const {
    return space == Space::shared ? tally.ideal_passes : tally.ideal_sectors;
  }
};

struct Profile {
  std::string name;
  LaunchShape shape;
  double time_ns = 0;
  double sampled_share = 1;
  KernelCounts counts{};
  std::vector<Instruction> instructions;
  std::map<std::string, std::vector<std::string>> sources;  ///< The lines of each file that could be read.

  GpuInfo card;
  double copy_ns = 0;        ///< Of the bytes that it touches, or in a race of those that its job must move.
  double arithmetic_ns = 0;  ///< At the card's peak, where the operations are known.

  /// A sum over the instructions of that space, and perhaps of that kind.
  [[nodiscard]] double sum(double Tally<double>::* count, Space space,
                           std::optional<AccessKind> kind = {}) const {
    double total = 0;
    for (const Instruction& each : instructions)
      total += each.space == space && kind.value_or(each.kind) == each.kind ? each.tally.*count : 0;
    return total;
  }
  /// A sector counts once if it is read, and once if it is written. Of a sample, this is only a lower bound.
  [[nodiscard]] double touched_bytes() const {
    return sector_bytes * sum(&Tally<double>::new_sectors, Space::global);
  }
  [[nodiscard]] bool knows_its_bytes() const {
    return counts.status == CountStatus::counted && sampled_share == 1 && !counts.too_many_pages &&
           !counts.other_accesses;
  }
};

}  // namespace photofinish::explain
