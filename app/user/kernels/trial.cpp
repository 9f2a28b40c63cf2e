// The search is as lenient as can be: the output starts at zero, and the border is not checked. Each of those
// allowances is then taken away again, if the call that it found stays right without it.
#include "app/user/kernels/trial.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <tuple>

#include "app/support/grouped.hpp"
#include "app/support/text.hpp"
#include "app/user/kernels/probes.hpp"
#include "app/user/kernels/sizes.hpp"

namespace photofinish::user {
namespace {

constexpr int most_faults = 8;
constexpr int likeliest = 3;
constexpr double longest_search_ns = 4e9;  // Of the kernel's own time, on one probe.
constexpr double mostly_right = 2.0 / 3;
constexpr double clearly_closer = 0.03;

/// The value of a product of sizes, such as "width * height", in the file's own launch.
std::optional<std::int64_t> as_launched(const std::string& extent, const OwnLaunch& own,
                                        const Arguments& arguments) {
  std::vector<std::int64_t> sizes;
  for (std::size_t i = 0; i < own.arguments.size(); ++i) {
    if (arguments.texts[i] == extent) return own.arguments[i];
    if (const auto& value = own.arguments[i]) sizes.push_back(*value);
  }
  if (const std::vector<std::string> factors = split(extent, "*"); factors.size() > 1) {
    const auto first = as_launched(factors[0], own, arguments);
    const auto rest = as_launched(extent.substr(extent.find('*') + 2), own, arguments);
    return first && rest && std::max(*first, *rest) < 1 << 30 ? std::optional(*first * *rest) : std::nullopt;
  }
  if (const auto number = parse_number<std::int64_t>(extent)) return number;
  return sizes.size() == 1 ? std::optional(sizes[0]) : std::nullopt;  // A square's side.
}

/// The tile that each block covered in the file's own launch: the candidate's, if that gives the same grid up
/// to rounding.
std::optional<Block> tile_as_launched(const OwnLaunch& own, const CandidateCall& candidate) {
  Block tile = candidate.geometry.tile;
  for (const auto& [side, extent, blocks] :
       {std::tuple(&tile.x, candidate.geometry.across, own.grid.value()[0]),
        std::tuple(&tile.y, candidate.geometry.down, own.grid.value()[1])}) {
    const std::optional<std::int64_t> length = as_launched(extent, own, candidate.arguments);
    if (!length || *length < 1 || *length > 1 << 30) return std::nullopt;
    if (std::abs(ceil_div<std::int64_t>(*length, *side) - blocks) > (blocks > 1 ? 1 : 0))
      *side = static_cast<int>(ceil_div<std::int64_t>(*length, blocks));
  }
  return tile;
}

class Trial {
 public:
  Trial(const Callee& callee, TrialRunner& runner)
      : callee_(callee), runner_(runner), sides_(runner.model().size.size()) {}

  Finding run(const std::vector<Size>& wanted) {
    const std::vector<CandidateCall> candidates = candidates_for({});
    closest_ = candidates.front();
    if (!runner_.has_card()) return {as_asked(closest_)};
    const auto probes = probes_for(callee_, callee_.sizes_given(closest_, CallScope(runner_.model())),
                                   runner_.model(), wanted);
    for (const auto& [probe, limit] : probes) {
      std::vector<CandidateCall> to_try = probe.params.empty() ? candidates : candidates_for(probe.params);
      constexpr std::size_t few = 24;
      if (limit >= Limit::one_size && to_try.size() > few) to_try.resize(few);
      if (limit == Limit::one_size) add_as_launched(to_try);
      const std::optional<CandidateCall> right = search(to_try, probe, limit);
      if (!right) continue;
      const auto turned =
          limit == Limit::square ? right_on_non_square(*right, probes.front().first) : std::nullopt;
      return turned ? conclude(*turned, probes.front().first, Limit::none) : conclude(*right, probe, limit);
    }
    Finding finding{.candidate = as_asked(closest_), .closest_at = closest_at_};
    // A kernel that crashed, hung or printed will again in the race, which reports it.
    finding.call_is_known = gave_up_ || callee_.source.call || best_.agreement > mostly_right || best_.varies;
    if (!closest_at_) return finding;
    const Probe closest_at = *closest_at_;
    // A kernel may work only on a poisoned output, and not on a cleared one. The race will expose it.
    if (attempt(finding.candidate, closest_at).is_right()) return {finding.candidate};
    finding.candidate = strictest(closest_, closest_at);
    constexpr double most_formula_error_levels = 64;
    if (best_.largest_error > 1 && best_.largest_error <= most_formula_error_levels)
      finding.levels_off = best_.largest_error;
    return finding;
  }

 private:
  std::vector<CandidateCall> candidates_for(const std::map<std::string, std::string>& params) {
    const DeclaredCase* round = runner_.declared({round_size(sides_), params});
    if (round == nullptr && !params.empty()) return {};
    return candidate_calls(callee_, CallScope(round != nullptr ? *round : runner_.model()));
  }

  /// A square cannot tell a width from a height, in the arguments or in the grid.
  std::optional<CandidateCall> right_on_non_square(const CandidateCall& on_squares, const Probe& non_square) {
    if (sides_ != 2 || callee_.source.call || callee_.sizes_given(on_squares, CallScope(runner_.model())) < 2)
      return std::nullopt;
    for (const Arguments& arguments : with_sides_swapped(on_squares.arguments)) {
      LaunchGeometry across_is_down = on_squares.geometry;
      std::swap(across_is_down.across, across_is_down.down);
      for (const CandidateCall& candidate :
           {CandidateCall{arguments, on_squares.geometry}, {arguments, across_is_down}}) {
        if (lenient_attempt(candidate, non_square).is_right()) return candidate;
      }
    }
    return std::nullopt;
  }

  /// A launch such as <<<rows, columns>>> fits one size, and no tiling rule.
  void add_as_launched(std::vector<CandidateCall>& candidates) const {
    const std::optional<LaunchGeometry> literal = literal_geometry(callee_);
    const std::size_t count = candidates.size();
    for (std::size_t i = 0; literal && i < count; ++i)
      candidates.push_back({candidates[i].arguments, *literal});
  }

  Attempt attempt(const CandidateCall& candidate, const Probe& probe, bool ignore_border = true) {
    if (gave_up_) return {};
    const Attempt result = runner_.attempt(callee_, candidate, probe, ignore_border);
    spent_ns_ += result.took_ns;
    if (result.outcome == Attempt::Outcome::faulted) ++faults_;
    gave_up_ = result.outcome == Attempt::Outcome::lost;
    return result;
  }

  /// The first correct candidate, unless a close successor passes an odd size too.
  std::optional<CandidateCall> search(const std::vector<CandidateCall>& candidates, const Probe& probe,
                                      Limit limit) {
    std::optional<CandidateCall> first;
    int more = 16;
    spent_ns_ = 0;
    std::map<std::array<int, 4>, int> faults_of_shape;
    for (const CandidateCall& candidate : candidates) {
      // The likeliest are tried on every probe, however many far-fetched ones faulted on an earlier one.
      const bool out_of_faults = faults_ >= most_faults && &candidate - candidates.data() >= likeliest;
      if (gave_up_ || out_of_faults || spent_ns_ > longest_search_ns || (first && more-- == 0)) break;
      const LaunchGeometry& geometry = candidate.geometry;
      int& faults = faults_of_shape[{geometry.block.x, geometry.block.y, geometry.tile.x, geometry.tile.y}];
      if (faults >= 2) continue;
      const Attempt result = lenient_attempt(candidate, probe);
      if (result.outcome == Attempt::Outcome::faulted) ++faults;
      if (result.outcome == Attempt::Outcome::wrong && limit <= Limit::square &&
          result.closeness + result.agreement > best_.closeness + best_.agreement + clearly_closer) {
        best_ = result;
        closest_ = candidate;
        closest_at_ = probe;
      }
      if (!result.is_right()) continue;
      if (limit != Limit::none) return candidate;
      const Attempt odd = lenient_attempt(candidate, {odd_size(sides_)});
      if (odd.is_right()) return candidate;
      if (!first) first = candidate;
      if (odd.outcome == Attempt::Outcome::faulted) break;
    }
    return first;
  }

  [[nodiscard]] bool may_clear(const CandidateCall& candidate) const {
    const DeclaredCase& model = runner_.model();
    return model.has_one_output() && !model.buffers[model.first_output()].is_read() &&
           candidate.arguments.buffer_layout.start != Start::last_input;
  }

  [[nodiscard]] CandidateCall as_asked(CandidateCall candidate) const {
    candidate.arguments.clears_output = callee_.source.zero_output && may_clear(candidate);
    return candidate;
  }

  [[nodiscard]] CandidateCall lenient(CandidateCall candidate) const {
    Arguments& arguments = candidate.arguments;
    arguments.clears_output = may_clear(candidate);
    arguments.buffer_layout.uses_up_input = is_reduction(runner_.model());
    return candidate;
  }

  /// A reduction adds to one cleared sum, or writes a partial sum per block. The latter is tried first, as
  /// its buffer fits either.
  Attempt lenient_attempt(const CandidateCall& candidate, const Probe& probe) {
    CandidateCall summed = lenient(candidate);
    summed.arguments.partial_sums = is_reduction(runner_.model());
    const Attempt result = attempt(summed, probe);
    if (!summed.arguments.partial_sums || result.outcome != Attempt::Outcome::wrong) return result;
    const Attempt added = attempt(lenient(candidate), probe);
    return added.is_right() || added.agreement > result.agreement ? added : result;
  }

  /// Drops each allowance (a cleared output, partial sums, an input to overwrite) that the kernel does not
  /// need.
  CandidateCall strictest(const CandidateCall& candidate, const Probe& probe) {
    const Attempt goal = lenient_attempt(candidate, probe);
    enum class Allowance : std::uint8_t { none, finite_output, cleared_output, partial_sums };
    using enum Allowance;
    const bool sums = is_reduction(runner_.model());
    for (const bool uses_up_input : {false, sums}) {
      for (const Allowance allowance : {none, finite_output, cleared_output, partial_sums}) {
        if ((allowance != none && !may_clear(candidate)) || (allowance == partial_sums && !sums)) continue;
        CandidateCall stricter = as_asked(candidate);
        Arguments& arguments = stricter.arguments;
        if (allowance == finite_output) arguments.buffer_layout.start = Start::finite;
        arguments.partial_sums = allowance == partial_sums;
        arguments.clears_output =
            (arguments.clears_output || allowance == cleared_output) && !arguments.partial_sums;
        arguments.buffer_layout.uses_up_input = uses_up_input;
        const Attempt result = attempt(stricter, probe);
        if (goal.is_right() ? result.is_right() : result.closeness > goal.closeness - clearly_closer)
          return stricter;
      }
    }
    return lenient(candidate);
  }

  /// Gives the candidate that geometry, if it is right with it on all the probes.
  bool adopt_if_right(CandidateCall& candidate, const LaunchGeometry& geometry,
                      const std::vector<Probe>& probes) {
    const CandidateCall changed{candidate.arguments, geometry};
    if (!std::ranges::all_of(probes,
                             [&](const Probe& probe) { return lenient_attempt(changed, probe).is_right(); }))
      return false;
    candidate = changed;
    return true;
  }

  /// Returns whether the grid is now the file's own: the same, or scaled with the size.
  bool take_own_grid(CandidateCall& candidate, const std::vector<Probe>& probes) {
    const std::optional<LaunchGeometry> literal = literal_geometry(callee_);
    if (!literal || callee_.source.outputs_per_block) return false;
    const OwnLaunch& own = callee_.own.value();
    const std::optional<Block> tile = tile_as_launched(own, candidate);
    const Block usual = candidate.geometry.tile;
    const bool follows_the_size =
        tile && tile->x <= 2 * usual.x && tile->y <= 2 * usual.y && !own.grid_is_literal;
    // A kernel with a grid-stride loop is right with any grid, even one block.
    if (callee_.kernel.traits.grid_size && (own.grid_is_literal || (tile && !follows_the_size))) {
      LaunchGeometry single = *literal;
      single.across = single.down = "1";
      if (CandidateCall tried = candidate; adopt_if_right(tried, single, probes))
        return adopt_if_right(candidate, *literal, probes);
    }
    if (!tile || own.grid_is_literal) return false;
    LaunchGeometry geometry = candidate.geometry;
    geometry.tile = *tile;
    return adopt_if_right(candidate, geometry, probes);
  }

  /// An oversized grid also gives the right answer, but its idle blocks would add to the time.
  CandidateCall with_smallest_grid(CandidateCall candidate, const std::vector<Probe>& probes) {
    const KernelSource& source = callee_.source;
    if (source.call || source.outputs_per_block || callee_.kernel.traits.grid_size) return candidate;
    // A thread for each row, or for each column.
    if (const std::vector<std::string> sides = split(candidate.geometry.across, "*");
        sides.size() > 1 && candidate.geometry.down == "1") {
      for (const std::string& side : {sides[0], sides[1]}) {
        LaunchGeometry geometry = candidate.geometry;
        geometry.across = side;
        if (adopt_if_right(candidate, geometry, probes)) return candidate;
      }
    }
    const CallScope scope(*runner_.declared(probes.front()));
    for (const auto& [axis, extent] :
         {std::pair(&Block::x, candidate.geometry.across), {&Block::y, candidate.geometry.down}}) {
      for (LaunchGeometry geometry = candidate.geometry;
           (geometry.tile.*axis *= 2) <= scope.product(extent) / 2 &&
           adopt_if_right(candidate, geometry, probes);) {
      }
    }
    return candidate;
  }

  /// For one side, or for all at once, the smallest step from a round size at which it is still right.
  int divisor_of(const CandidateCall& candidate, const Probe& round, std::optional<std::size_t> side) {
    std::vector<int> steps{candidate.geometry.tile.x, candidate.geometry.tile.y};
    for (int step = 1; step <= 4096; step *= 2) steps.push_back(step);
    std::ranges::sort(steps, std::greater());
    int divisor = round.size[side.value_or(0)];
    for (const int step : steps) {
      if (step >= divisor || divisor % step != 0) continue;
      Probe probe = round;
      for (std::size_t i = 0; i < sides_; ++i) probe.size[i] += i == side.value_or(i) ? step : 0;
      if (!attempt(candidate, probe).is_right()) break;
      divisor = step;
    }
    return divisor;
  }

  std::string divisors(const CandidateCall& candidate, const Probe& round, bool square) {
    const CallScope scope(*runner_.declared(round));
    // A 1-D grid sees only the total.
    if (const LaunchGeometry& geometry = candidate.geometry;
        sides_ == 2 && !square && geometry.down == "1" && geometry.across.find('*') != std::string::npos)
      return fmt::format("{} divides {}", geometry.tile.x, geometry.across);
    Grouped<std::string> sides_by_divisor;
    for (std::size_t side = 0; side < (square ? 1 : sides_); ++side) {
      const int divisor = divisor_of(candidate, round, square ? std::nullopt : std::optional(side));
      if (divisor > 1)
        sides_by_divisor.add(std::to_string(divisor), square ? "the size" : scope.name_for(round.size[side]));
    }
    std::vector<std::string> clauses;
    for (const auto& [divisor, sides] : sides_by_divisor)
      clauses.push_back(divisor + " divides " + listed(sides));
    return fmt::format("{}", fmt::join(clauses, ", and "));
  }

  Finding conclude(const CandidateCall& right, const Probe& probe, Limit limit) {
    Finding finding{right, probe};
    finding.only_square = limit == Limit::square;
    finding.only_there = limit == Limit::one_size;
    std::vector<Probe> right_at{probe};
    const Probe odd{finding.only_square ? Size(sides_, odd_size(sides_)[0]) : odd_size(sides_)};
    if (limit <= Limit::square && lenient_attempt(right, odd).is_right()) right_at.push_back(odd);
    if (limit != Limit::parameter) finding.candidate = with_smallest_grid(right, right_at);
    finding.has_own_grid = take_own_grid(finding.candidate, right_at);
    finding.right_at = right_at.back();
    finding.candidate = strictest(finding.candidate, right_at.back());
    if (has_pixels(runner_.model()) && !gave_up_)
      finding.border = runner_.border_of(callee_, finding.candidate, right_at.back());
    if (limit <= Limit::square && right_at.size() == 1)
      finding.only_when = divisors(finding.candidate, probe, finding.only_square);
    // After a crash or hang, no later attempt really ran.
    return gave_up_ ? Finding{finding.candidate, probe} : finding;
  }

  const Callee& callee_;
  TrialRunner& runner_;
  std::size_t sides_;
  int faults_ = 0;
  double spent_ns_ = 0;
  bool gave_up_ = false;
  Attempt best_{.closeness = -0.5};
  CandidateCall closest_;
  std::optional<Probe> closest_at_;
};

}  // namespace

Finding try_out(const Callee& callee, TrialRunner& runner, const std::vector<Size>& wanted) {
  Finding finding = Trial(callee, runner).run(wanted);
  finding.has_own_block = callee.own.has_value();
  if (finding.right_at || !callee.own || !runner.has_card()) return finding;
  Callee without_own_launch = callee;
  without_own_launch.own.reset();
  const Finding with_ours = Trial(without_own_launch, runner).run(wanted);
  return with_ours.right_at ? with_ours : finding;
}

}  // namespace photofinish::user
