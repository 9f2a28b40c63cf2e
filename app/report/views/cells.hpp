// Figures as several views show them.
#pragma once

#include "app/report/document.hpp"
#include "app/report/findings/speedups.hpp"

namespace photofinish {

/// Such as "12.3 µs ±0.4%". Too few rounds give no interval, and "±?".
std::string time_cell(const Estimate& time_ns, std::size_t rounds);
std::string time_cell(const TimedVariant& timed);

/// Writes the cells that may need a mark, and then explains the marks that it has used.
class CellMarks {
 public:
  /// A ratio; "tie"; or, if it is undecided, the ratio and a question mark.
  std::string ratio(const std::optional<SpeedRatio>& ratio);

  /// The same for a speedup that stands beside its two times.
  std::string speedup(const TimedVariant& timed, const TimedVariant& baseline);

  /// A share of the ceiling, or ">100%".
  std::string share(const Ceiling& ceiling);

  void mention_transfers() { transfers_ = true; }

  [[nodiscard]] Document notes() const;

 private:
  std::set<Doubt> doubts_;
  bool differs_from_times_ = false;
  bool transfers_ = false;
  std::set<Bound> beaten_ceilings_;
};

/// That of a win or of a loss; else plain.
Tone tone_of(const std::optional<SpeedRatio>& ratio);

/// The header of the speedups with transfers: "+pinned" or "+pageable".
std::string transfers_header(HostMemory memory);

/// The variant's label, and then why it has no time.
GridRow untimed_row(const VariantResult& variant);

/// Heads a column with each variant's label. A narrow screen keeps two: the first of each side, if both are
/// there.
void add_variant_columns(Grid& grid, std::span<const TimedVariant> variants);

/// Leaves out the columns in which no row has anything.
void drop_empty_columns(Grid& grid);

Paragraph warning_paragraph(const Warning& warning);

}  // namespace photofinish
