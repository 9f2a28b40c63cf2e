// The search is as lenient as can be: the output starts at zero, and the border is not checked. The reading
// that it finds is then held to ever more, for as long as it stays right.
#include "app/user/kernels/trial.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "app/support/grouped.hpp"
#include "app/support/text.hpp"
#include "app/user/kernels/probes.hpp"

namespace photofinish::user {
namespace {

constexpr int most_faults = 8;
constexpr double longest_search_ns = 4e9;  // Of the kernel's own time, on one probe.
constexpr int values_for_a_warp = 32;
constexpr double clearly_closer = 0.03;

class Trial {
 public:
  Trial(const Callee& callee, Bench& bench)
      : callee_(callee), bench_(bench), sides_(bench.model().size.size()) {}

  Finding run(const std::vector<Size>& wanted) {
    const std::vector<Reading> readings = readings_for({});
    closest_ = readings.front();
    if (!bench_.has_card()) return {as_asked(closest_)};
    for (const auto& [probe, limit] :
         probes_for(callee_, callee_.sizes_given(closest_, Scope(bench_.model())), bench_.model(), wanted)) {
      std::vector<Reading> candidates = probe.params.empty() ? readings : readings_for(probe.params);
      constexpr std::size_t few = 24;
      if (limit >= Limit::one_size && candidates.size() > few) candidates.resize(few);
      if (const auto right = search(candidates, probe, limit)) return conclude(*right, probe, limit);
    }
    Finding finding{as_asked(closest_), std::nullopt, !gave_up_ && !callee_.source.call};
    if (!closest_at_) return finding;
    const Probe closest_at = *closest_at_;
    // One that works only on poison has no doubt about its call, and the race will show it up.
    if (attempt(finding.reading, closest_at).is_right()) return {finding.reading};
    finding.reading = strictest(closest_, closest_at);
    constexpr double another_formula = 64;
    if (best_.largest_error > 1 && best_.largest_error <= another_formula)
      finding.levels_off = best_.largest_error;
    return finding;
  }

 private:
  std::vector<Reading> readings_for(const std::map<std::string, std::string>& params) {
    const DeclaredCase* round = bench_.declared({round_size(sides_), params});
    if (round == nullptr && !params.empty()) return {};
    return plausible_readings(callee_, Scope(round != nullptr ? *round : bench_.model()));
  }

  Attempt attempt(const Reading& reading, const Probe& probe, bool ignore_border = true) {
    if (gave_up_) return {};
    const Attempt result = bench_.attempt(callee_, reading, probe, ignore_border);
    spent_ns_ += result.took_ns;
    if (result.outcome == Attempt::Outcome::faulted) ++faults_;
    gave_up_ = result.outcome == Attempt::Outcome::lost;
    return result;
  }

  /// The first that is right, unless one soon after it is right on an odd size too.
  std::optional<Reading> search(const std::vector<Reading>& readings, const Probe& probe, Limit limit) {
    std::optional<Reading> first;
    int more = 16;
    spent_ns_ = 0;
    std::map<std::array<int, 4>, int> faults_of_shape;
    for (const Reading& reading : readings) {
      if (gave_up_ || faults_ >= most_faults || spent_ns_ > longest_search_ns || (first && more-- == 0))
        break;
      const Cover& cover = reading.cover;
      int& faults = faults_of_shape[{cover.block.x, cover.block.y, cover.tile.x, cover.tile.y}];
      if (faults >= 2) continue;
      const Attempt result = attempt(lenient(reading), probe);
      if (result.outcome == Attempt::Outcome::faulted) ++faults;
      if (result.outcome == Attempt::Outcome::wrong && limit <= Limit::square &&
          result.closeness > best_.closeness + clearly_closer) {
        best_ = result;
        closest_ = reading;
        closest_at_ = probe;
      }
      if (!result.is_right()) continue;
      if (limit != Limit::none) return reading;
      const Attempt odd = attempt(lenient(reading), {odd_size(sides_)});
      if (odd.is_right()) return reading;
      if (!first) first = reading;
      if (odd.outcome == Attempt::Outcome::faulted) break;
    }
    return first;
  }

  [[nodiscard]] bool may_clear(const Reading& reading) const {
    const DeclaredCase& model = bench_.model();
    return model.has_one_output() && !model.buffers[model.first_output()].is_read() &&
           reading.arguments.holding.start != Start::last_input;
  }

  [[nodiscard]] Reading as_asked(Reading reading) const {
    if (callee_.source.zero_output && may_clear(reading)) reading.arguments.holding.start = Start::zero;
    return reading;
  }

  [[nodiscard]] Reading lenient(Reading reading) const {
    Holding& holding = reading.arguments.holding;
    if (may_clear(reading)) holding.start = Start::zero;
    holding.uses_up_input = is_reduction(bench_.model());
    holding.values_per_sum = holding.uses_up_input ? values_for_a_warp : 0;
    return reading;
  }

  /// The least help with which it does as well as with all.
  Reading strictest(const Reading& reading, const Probe& probe) {
    Reading helped = lenient(reading);
    const Attempt goal = attempt(helped, probe);
    const int each = helped.arguments.holding.values_per_sum;
    const std::array<std::pair<Start, int>, 5> helps{
        {{Start::poison, 0},
         {Start::finite, 0},
         {Start::zero, 0},
         {Start::zero, each > 0 && !callee_.source.call ? reading.cover.tile.x : 0},
         {Start::zero, each}}};
    for (const bool uses_up_input : {false, helped.arguments.holding.uses_up_input}) {
      for (const auto& [start, values_per_sum] : helps) {
        Reading stricter = as_asked(reading);
        Holding& holding = stricter.arguments.holding;
        if (may_clear(reading)) holding.start = std::max(holding.start, start);
        holding.values_per_sum = values_per_sum;
        holding.uses_up_input = uses_up_input;
        const Attempt result = attempt(stricter, probe);
        if (goal.is_right() ? result.is_right() : result.closeness > goal.closeness - clearly_closer)
          return stricter;
      }
    }
    return helped;
  }

  /// A grid that is too large is right too, if its last blocks have nothing to do. They would still be timed.
  Reading with_smallest_grid(Reading reading, const std::vector<Probe>& probes) {
    const KernelSource& source = callee_.source;
    if (source.call || source.outputs_per_block || callee_.kernel.habits.grid_size) return reading;
    const auto take = [&](const Cover& cover) {
      const Reading smaller{reading.arguments, cover};
      if (!std::ranges::all_of(
              probes, [&](const Probe& probe) { return attempt(lenient(smaller), probe).is_right(); }))
        return false;
      reading = smaller;
      return true;
    };
    // A thread for each row, or for each column.
    if (const std::vector<std::string> sides = split(reading.cover.across, "*");
        sides.size() > 1 && reading.cover.down == "1") {
      for (const std::string& side : {sides[0], sides[1]}) {
        Cover cover = reading.cover;
        cover.across = side;
        if (take(cover)) return reading;
      }
    }
    const Scope scope(*bench_.declared(probes.front()));
    for (const auto& [axis, extent] :
         {std::pair(&Block::x, reading.cover.across), {&Block::y, reading.cover.down}}) {
      for (Cover cover = reading.cover;
           (cover.tile.*axis *= 2) <= scope.product(extent) / 2 && take(cover);) {
      }
    }
    return reading;
  }

  /// For one side, or for all at once, the smallest step from a round size at which it is still right.
  int divisor_of(const Reading& reading, const Probe& round, std::optional<std::size_t> side) {
    std::vector<int> steps{
        1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, reading.cover.tile.x, reading.cover.tile.y};
    std::ranges::sort(steps, std::greater());
    int divisor = round.size[side.value_or(0)];
    for (const int step : steps) {
      if (step >= divisor || divisor % step != 0) continue;
      Probe probe = round;
      for (std::size_t i = 0; i < sides_; ++i) probe.size[i] += i == side.value_or(i) ? step : 0;
      if (!attempt(reading, probe).is_right()) break;
      divisor = step;
    }
    return divisor;
  }

  std::string divisors(const Reading& reading, const Probe& round, bool square) {
    const Scope scope(*bench_.declared(round));
    // A line of blocks knows nothing of rows.
    if (const Cover& cover = reading.cover;
        sides_ == 2 && !square && cover.down == "1" && cover.across.find('*') != std::string::npos)
      return fmt::format("{} divides {}", cover.tile.x, cover.across);
    Grouped<std::string> sides_by_divisor;
    for (std::size_t side = 0; side < (square ? 1 : sides_); ++side) {
      const int divisor = divisor_of(reading, round, square ? std::nullopt : std::optional(side));
      if (divisor > 1)
        sides_by_divisor.add(std::to_string(divisor), square ? "the size" : scope.name_for(round.size[side]));
    }
    std::vector<std::string> clauses;
    for (const auto& [divisor, sides] : sides_by_divisor)
      clauses.push_back(divisor + " divides " + listed(sides));
    return fmt::format("{}", fmt::join(clauses, ", and "));
  }

  Finding conclude(const Reading& right, const Probe& probe, Limit limit) {
    Finding finding{right, probe};
    finding.only_square = limit == Limit::square;
    finding.only_there = limit == Limit::one_size;
    std::vector<Probe> right_at{probe};
    const Probe odd{finding.only_square ? Size(sides_, odd_size(sides_)[0]) : odd_size(sides_)};
    if (limit <= Limit::square && attempt(lenient(right), odd).is_right()) right_at.push_back(odd);
    if (limit != Limit::parameter) finding.reading = with_smallest_grid(right, right_at);
    finding.right_at = right_at.back();
    finding.reading = strictest(finding.reading, right_at.back());
    finding.other_border =
        has_pixels(bench_.model()) && !attempt(finding.reading, right_at.back(), false).is_right();
    if (limit <= Limit::square && right_at.size() == 1)
      finding.only_when = divisors(finding.reading, probe, finding.only_square);
    // What follows an attempt that never came back was not really tried.
    return gave_up_ ? Finding{finding.reading, probe} : finding;
  }

  const Callee& callee_;
  Bench& bench_;
  std::size_t sides_;
  int faults_ = 0;
  double spent_ns_ = 0;
  bool gave_up_ = false;
  Attempt best_{.closeness = -0.5};
  Reading closest_;
  std::optional<Probe> closest_at_;
};

}  // namespace

Finding try_out(const Callee& callee, Bench& bench, const std::vector<Size>& wanted) {
  return Trial(callee, bench).run(wanted);
}

}  // namespace photofinish::user
