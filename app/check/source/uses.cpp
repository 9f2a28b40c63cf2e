#include "app/check/source/uses.hpp"

#include <algorithm>
#include <span>

#include "app/check/words.hpp"

namespace photofinish::check {
namespace {

/// As the source spells it.
std::string callee_of(const Site& site, std::size_t frame) {
  std::string name = frame == 0 ? site.called : site.frames[frame - 1].function;
  name.resize(std::min(name.size(), name.find('<')));
  return name.substr(name.rfind(':') + 1);
}

bool calls_any(const Statement& statement, std::initializer_list<std::string_view> functions) {
  return std::ranges::any_of(statement.calls,
                             [&](const std::string& name) { return is_any(name, functions); });
}

bool reads_element(const Statement& statement, const std::string& variable) {
  return std::ranges::any_of(statement.reads,
                             [&](const std::string& word) { return word.starts_with(variable + "["); });
}

bool reads_variable(const Statement& statement, const std::string& variable) {
  return reads_element(statement, variable) ||
         std::ranges::any_of(statement.reads,
                             [&](const std::string& word) { return names_variable(word, variable); });
}

bool overwrites(const Statement& statement, const std::string& variable) {
  return statement.kind == Statement::Kind::assigns && std::ranges::count(statement.targets, variable) > 0;
}

/// These functions of the standard libraries and of NumPy can leave a slow repeat out.
bool selects(const Statement& statement) {
  return calls_any(statement, {"min", "fmin", "fminf", "min_element", "nth_element", "median", "percentile",
                               "quantile", "sort", "sorted", "pop", "erase", "clear"});
}

bool sums(const Statement& statement) {
  return calls_any(statement, {"sum", "mean", "fmean", "average", "accumulate"});
}

/// Whether it calls a function that may do more with the value than convert it.
bool passes_on(const Statement& statement, const std::string& callee) {
  return std::ranges::any_of(statement.calls, [&](const std::string& name) {
    return name != callee && !is_any(name, {"count", "total_seconds", "double", "float", "int", "round"});
  });
}

/// Follows a value forward from statement to statement, and from a function to its caller.
class Flow {
 public:
  Flow(const Trace& trace, const Site& site, std::size_t frame)
      : trace_(trace), site_(site), frame_(frame), source_(trace.sources.at(site.frames[frame].file)) {}

  static Use of_result(const Trace& trace, const Site& site, std::size_t frame) {
    const Statement* const statement = statement_at(trace, site, frame);
    if (statement == nullptr) return Use::some;
    const std::string callee = callee_of(site, frame);
    if (!callee.empty() && statement->discards == callee) return Use::none;
    return Flow(trace, site, frame).of_value(*statement);
  }

  Use of_value(const Statement& statement) {
    if (--steps_left_ < 0) return Use::some;
    Use use = destination_of(statement);
    if (passes_on(statement, callee_of(site_, frame_))) use = std::max(use, Use::some);
    if (selects(statement)) return std::min(use, Use::some);
    return use == Use::each && sums(statement) ? Use::summed : use;
  }

 private:
  Use destination_of(const Statement& statement) {
    using enum Statement::Kind;
    if (statement.kind == other) return Use::each;
    if (statement.kind == returns) return of_result(trace_, site_, frame_ + 1);
    Use use = statement.targets.empty() ? Use::some : Use::none;
    for (const std::string& target : statement.targets)
      use = std::max(use, is_local(statement.function, target) ? of_variable(statement, target) : Use::some);
    return use;
  }

  [[nodiscard]] bool is_local(int function, const std::string& variable) const {
    return source_.locals.contains({function, variable}) &&
           std::ranges::none_of(source_.statements, [&](const Statement& each) {
             return reads_variable(each, variable) && !source_.locals.contains({each.function, variable});
           });
  }

  /// The statements of its function that come after it.
  [[nodiscard]] std::vector<const Statement*> after(const Statement& statement) const {
    std::vector<const Statement*> found;
    for (const Statement& each :
         std::span(source_.statements).subspan(&statement - source_.statements.data() + 1)) {
      if (each.function == statement.function) found.push_back(&each);
    }
    return found;
  }

  /// Earlier statements that a loop runs again after it: in the innermost loop, or in all.
  [[nodiscard]] std::vector<const Statement*> before(const Statement& statement, bool innermost) const {
    std::vector<const Statement*> found;
    std::size_t in_loops = 0;
    int depth = statement.depth;
    for (const Statement* each = &statement;
         each-- != source_.statements.data() && !(innermost && in_loops > 0);) {
      if (each->function != statement.function) continue;
      found.push_back(each);
      if (each->depth < depth && each->kind == Statement::Kind::loops) in_loops = found.size();
      depth = std::min(depth, each->depth);
    }
    found.resize(in_loops);
    return found;
  }

  /// Whether some of what is added or appended to a variable may be left out again.
  [[nodiscard]] bool may_leave_out(const Statement& statement, const std::string& variable) const {
    const auto resets = [&](const Statement* each) { return overwrites(*each, variable); };
    const auto picks = [&](const Statement* each) {
      return resets(each) || reads_element(*each, variable) ||
             (reads_variable(*each, variable) && selects(*each));
    };
    return std::ranges::any_of(before(statement, true), resets) ||
           std::ranges::any_of(after(statement), picks);
  }

  /// What becomes of the value that `statement` puts into a local variable.
  Use of_variable(const Statement& statement, const std::string& variable) {
    const bool gathers = statement.kind != Statement::Kind::assigns;
    const auto reads = [&](const Statement* each) { return reads_variable(*each, variable); };
    Use use = Use::none;
    bool may_jump = false;
    bool lasts = true;            // Until the next repeat of a loop.
    int depth = statement.depth;  // Of the innermost block that holds all the statements so far.
    for (const Statement* later : after(statement)) {
      depth = std::min(depth, later->depth);
      const bool is_sure = later->depth == depth && !may_jump;
      const bool takes_each = gathers ? later->depth == depth : is_sure && depth == statement.depth;
      if (reads(later)) use = std::max(use, std::min(of_value(*later), takes_each ? Use::summed : Use::some));
      if (is_sure && overwrites(*later, variable)) {
        lasts = depth < statement.depth;
        break;
      }
      may_jump = may_jump || later->kind == Statement::Kind::jumps;
    }
    if (lasts && (reads(&statement) || std::ranges::any_of(before(statement, false), reads)))
      use = std::max(use, Use::some);
    if (gathers && may_leave_out(statement, variable)) return std::min(use, Use::some);
    return statement.kind == Statement::Kind::adds && use == Use::each ? Use::summed : use;
  }

  const Trace& trace_;
  const Site& site_;
  std::size_t frame_;
  const Source& source_;
  int steps_left_ = 100;
};

}  // namespace

bool names_variable(std::string_view word, std::string_view variable) {
  return word.starts_with(variable) && (word.size() == variable.size() || word[variable.size()] == '.');
}

const Statement* statement_at(const Trace& trace, const Site& site, std::size_t frame) {
  if (frame >= site.frames.size() || !trace.sources.contains(site.frames[frame].file)) return nullptr;
  const int line = site.frames[frame].line;
  const std::string callee = callee_of(site, frame);
  std::vector<const Statement*> on_line;
  std::vector<const Statement*> calling;
  for (const Statement& statement : trace.sources.at(site.frames[frame].file).statements) {
    if (line < statement.first_line || line > statement.last_line) continue;
    on_line.push_back(&statement);
    if (std::ranges::count(statement.calls, callee) > 0) calling.push_back(&statement);
  }
  if (calling.size() == 1) return calling.front();
  return on_line.size() == 1 ? on_line.front() : nullptr;
}

Use use_of_result(const Trace& trace, const Site& site) { return Flow::of_result(trace, site, 0); }

Use use_of_value(const Trace& trace, const Site& site, std::size_t frame, const Statement& statement) {
  return Flow(trace, site, frame).of_value(statement);
}

bool is_ignored(const Trace& trace, const Site& site) {
  for (std::size_t frame = 0; frame < site.frames.size(); ++frame) {
    const auto source = trace.sources.find(site.frames[frame].file);
    if (source == trace.sources.end()) continue;
    const Statement* const statement = statement_at(trace, site, frame);
    const int line = site.frames[frame].line;
    const std::set<int>& ignored = source->second.ignored_lines;
    if (ignored.lower_bound(statement != nullptr ? statement->first_line : line) !=
        ignored.upper_bound(statement != nullptr ? statement->last_line : line))
      return true;
  }
  return false;
}

}  // namespace photofinish::check
