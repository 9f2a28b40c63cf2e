#include "app/check/source/variables.hpp"

#include <algorithm>
#include <set>
#include <span>

namespace photofinish::check {
namespace {

constexpr std::size_t frames_read = 3;
constexpr int lines_read = 100;

bool has_variable(const Names& words, const std::string& variable) {
  return std::ranges::any_of(words, [&](const std::string& word) { return names_variable(word, variable); });
}

/// As in `seconds = start.tv_sec + ...`.
bool converts(const Statement& statement) {
  return std::ranges::any_of(statement.reads,
                             [](const std::string& word) { return word.ends_with(".tv_sec"); });
}

/// Whether it assigns a timestamp, not a difference.
bool stores_timestamp(const Statement& statement) {
  return statement.kind == Statement::Kind::assigns && !statement.targets.empty() &&
         statement.differences.empty();
}

/// The statement of one frame that reads a clock, or calls the helper that does.
class ClockStatement {
 public:
  ClockStatement(const Source& source, const Statement& own) : own_(&own) {
    const auto rest = std::span(source.statements).subspan(own_ - source.statements.data() + 1);
    following_ = {rest.begin(), std::ranges::find_if(rest, [&](const Statement& each) {
                    return each.first_line > own.first_line + lines_read;
                  })};
    if (!stores_timestamp(own)) return;
    kept_in = own.targets;
    // It may be copied, as in `last = now`, or converted.
    for (const Statement& next : following_) {
      if (has_variable(next.targets, own.targets.back())) break;
      if (stores_timestamp(next) && has_variable(next.reads, own.targets.back()) &&
          (next.reads.size() == 1 || converts(next)))
        kept_in.push_back(next.targets.back());
    }
  }

  /// The statements that subtract the variable from its reading.
  [[nodiscard]] std::vector<const Statement*> subtracting(const std::string& earlier) const {
    std::vector<const Statement*> found;
    if (kept_in.empty() && has_variable(own_->reads, earlier)) found.push_back(own_);
    if (kept_in.empty()) return found;
    for (const Statement& next : following_) {
      if (std::ranges::any_of(next.differences,
                              [&](const Difference& each) { return subtracts(each, earlier); }))
        found.push_back(&next);
      if (has_variable(next.targets, own_->targets.back()) ||
          (has_variable(next.targets, earlier) && !converts(next)))
        break;
    }
    return found;
  }

  /// Whether a later statement runs each time that this one does.
  [[nodiscard]] bool leads_to(const Statement& later) const {
    return later.depth == own_->depth && std::none_of(own_, &later, [&](const Statement& between) {
             return between.depth < own_->depth || between.kind == Statement::Kind::jumps;
           });
  }

  Names kept_in;

 private:
  [[nodiscard]] bool subtracts(const Difference& difference, const std::string& earlier) const {
    return has_variable(difference.earlier, earlier) &&
           std::ranges::any_of(kept_in, [&](const std::string& later) {
             return later != earlier && has_variable(difference.later, later);
           });
  }

  const Statement* own_;
  std::span<const Statement> following_;
};

struct Variable {
  std::string file;
  std::string function;
  std::string name;

  auto operator<=>(const Variable&) const = default;
};

using Variables = std::map<Variable, std::size_t>;

/// Prefers the frame's own variables; else members and globals set by a helper in this file.
SiteVariables subtracted(const Trace& trace, const Site& site, std::size_t frame,
                         const ClockStatement& statement, const Variables& variables) {
  SiteVariables local{.use = Use::none};
  SiteVariables elsewhere{.use = Use::none};
  for (const auto& [variable, number] : variables) {
    if (variable.file != site.frames[frame].file) continue;
    SiteVariables& found = variable.function == site.frames[frame].function ? local : elsewhere;
    const std::vector<const Statement*> subtractions = statement.subtracting(variable.name);
    if (!subtractions.empty()) found.less.push_back(number);
    for (const Statement* each : subtractions) {
      // A helper that is given the start may print the difference itself.
      const Use use =
          statement.kept_in.empty() ? use_of_result(trace, site) : use_of_value(trace, site, frame, *each);
      found.use = std::max(found.use, statement.leads_to(*each) ? use : std::min(use, Use::some));
    }
  }
  return local.less.empty() && frame == 0 ? elsewhere : local;
}

}  // namespace

std::vector<SiteVariables> variables_of(const Trace& trace) {
  std::vector<SiteVariables> sites(trace.sites.size());
  std::vector<std::map<std::size_t, ClockStatement>> statements(sites.size());  // By their frames.
  Variables variables;
  for (std::size_t i = 0; i < sites.size(); ++i) {
    const Site& site = trace.sites[i];
    sites[i].use = use_of_result(trace, site);
    if (site.by_benchmark || site.timer == "CUDA events") continue;
    for (std::size_t depth = 0; depth < frames_read; ++depth) {
      const Statement* const own = statement_at(trace, site, depth);
      if (own == nullptr) continue;
      const Frame& frame = site.frames[depth];
      for (const std::string& name :
           statements[i].try_emplace(depth, trace.sources.at(frame.file), *own).first->second.kept_in)
        sites[i].kept_in.push_back(
            variables.try_emplace({frame.file, frame.function, name}, variables.size()).first->second);
    }
  }

  std::set<std::size_t> used;
  for (std::size_t i = 0; i < sites.size(); ++i) {
    for (const auto& [frame, statement] : statements[i]) {
      // The outermost line that subtracts knows best: a helper may only count from its own first reading.
      const SiteVariables found = subtracted(trace, trace.sites[i], frame, statement, variables);
      if (found.less.empty()) continue;
      sites[i].less = found.less;
      sites[i].use = found.use;
    }
    used.insert(sites[i].less.begin(), sites[i].less.end());
  }
  for (SiteVariables& site : sites)
    std::erase_if(site.kept_in, [&](std::size_t each) { return !used.contains(each); });
  return sites;
}

}  // namespace photofinish::check
