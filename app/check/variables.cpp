#include "app/check/variables.hpp"

#include <cctype>
#include <cstring>
#include <ranges>
#include <set>
#include <span>
#include <utility>

#include "app/check/words.hpp"
#include "app/support/text.hpp"

namespace photofinish::check {
namespace {

constexpr std::size_t frames_read = 3;
constexpr int lines_read = 100;

using Words = std::vector<std::string>;

bool is_name(std::string_view word) {
  return std::isalpha(static_cast<unsigned char>(word[0])) != 0 || word[0] == '_';
}

/// Names, with their members and indices as in "t[0].tv_sec", numbers, and signs.
Words words_of(std::string line) {
  for (const auto& [from, to] : {std::pair("this->", ""), {"->", "."}, {"1e-", "1e"}}) {
    for (std::size_t at = 0; (at = line.find(from, at)) != std::string::npos;)
      line.replace(at, std::strlen(from), to);
  }
  Words words;
  bool goes_on = false;
  for (const char letter : line) {
    const bool in_name = std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' ||
                         (goes_on && has_any(".[]", {{&letter, 1}}));
    if (std::isspace(static_cast<unsigned char>(letter)) == 0) {
      if (in_name && goes_on)
        words.back() += letter;
      else
        words.emplace_back(1, letter);
    }
    goes_on = in_name;
  }
  return words;
}

bool names(const std::string& word, const std::string& variable) {
  return word.starts_with(variable) && (word.size() == variable.size() || word[variable.size()] == '.');
}

bool is_assigned(const Words& words, std::size_t i) {
  const auto next = [&](std::size_t step) { return i + step < words.size() ? words[i + step] : ""; };
  const auto before = std::span(words).first(i);
  const bool is_argument =
      i > 0 && std::ranges::count(before, "(") > std::ranges::count(before, ")") && words[0] != "for";
  if (next(1) == "=") return next(2) != "=" && !is_argument;
  return i > 0 && words[i - 1] == "&" && std::ranges::any_of(before, [](const std::string& word) {
           return has_any(word, {"gettime", "timespec_get"});
         });
}

bool has_word(const Words& words, const std::string& variable, bool assigned) {
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (names(words[i], variable) && is_assigned(words, i) == assigned) return true;
  }
  return false;
}

/// As in `later - earlier`, or `difference(earlier, later)`.
bool subtracts(const Words& words, const std::string& later, const std::string& earlier) {
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (!names(*word, later)) continue;
    const Words before{",", "-"};
    const Words after{",", "-", "+"};
    const auto sign = std::ranges::find_first_of(word, words.end(), before.begin(), before.end());
    if (sign == words.end() || *sign != "-") continue;
    const auto end = std::ranges::find_first_of(sign + 1, words.end(), after.begin(), after.end());
    if (std::any_of(sign, end, [&](const std::string& each) { return names(each, earlier); })) return true;
  }
  Words plain = words;
  std::erase(plain, "&");
  return !std::ranges::search(plain, Words{"(", earlier, ",", later}).empty() ||
         !std::ranges::search(plain, Words{"(", later, ",", earlier}).empty();
}

/// A file's statements, by the line on which each stands.
using Source = std::multimap<int, Words>;

Source source_of(const std::vector<std::string>& lines, bool python) {
  Source source;
  Words above;  // An assignment may go on in the next line.
  for (int line = 1; line <= std::ssize(lines); ++line) {
    const std::string& text = lines[line - 1];
    for (const std::string& statement : split(text.substr(0, text.find(python ? "#" : "//")), ";")) {
      Words words = std::exchange(above, {});
      std::ranges::move(words_of(statement), std::back_inserter(words));
      if (!words.empty() && words.back() == "=")
        above = words;
      else if (!words.empty())
        source.emplace(line, words);
    }
  }
  return source;
}

std::optional<std::string> assigned_in(const Words& words) {
  for (std::size_t i = words.size(); i-- > 0;) {
    if (is_name(words[i]) && is_assigned(words, i)) return words[i];
  }
  return std::nullopt;
}

/// The statement of a line that reads the clock, or calls the helper that does. None if that is in doubt.
Source::const_iterator find_statement(const Source& source, int line, const std::string& helper) {
  const auto [first, end] = source.equal_range(line);
  if (std::distance(first, end) == 1) return first;
  const auto reads = [&](const auto& statement) {
    return std::ranges::adjacent_find(
               statement.second, [&](const std::string& word, const std::string& next) {
                 return next == "(" &&
                        (helper.empty() ? has_any(word, {"now", "time", "clock", "Tick", "counter"})
                                        : word.ends_with(helper.substr(helper.rfind(':') + 1)));
               }) != statement.second.end();
  };
  return std::count_if(first, end, reads) == 1 ? std::find_if(first, end, reads) : source.end();
}

/// One that reads a clock, with those that follow it.
class Statement {
 public:
  Statement(const Source& source, Source::const_iterator own)
      : all_(own, source.lower_bound(own->first + lines_read)) {
    const auto keeps = [](const Words& words) {
      return std::ranges::count(words, "-") > 0 ? std::nullopt : assigned_in(words);  // Not a difference.
    };
    if (const auto variable = keeps(own->second)) kept_in.push_back(*variable);
    // It may be copied, as in `last = now`, or converted, as in `seconds = start.tv_sec + ...`.
    for (const auto& [line, words] : all_ | std::views::drop(1)) {
      if (kept_in.empty() || has_word(words, kept_in.front(), true)) break;
      const auto copy = keeps(words);
      if (copy && (words.back() == kept_in.front() || converts(words)) &&
          has_word(words, kept_in.front(), false))
        kept_in.push_back(*copy);
    }
  }

  [[nodiscard]] bool subtracts_from_it(const std::string& earlier) const {
    if (kept_in.empty()) return has_word(all_.front().second, earlier, false);
    for (const auto& [line, words] : all_ | std::views::drop(1)) {
      if (std::ranges::any_of(kept_in, [&, &statement = words](const std::string& later) {
            return later != earlier && subtracts(statement, later, earlier);
          }))
        return true;
      if (has_word(words, kept_in.front(), true) || (has_word(words, earlier, true) && !converts(words)))
        break;
    }
    return false;
  }

  Words kept_in;

 private:
  static bool converts(const Words& words) {
    return std::ranges::any_of(words, [](const std::string& word) { return word.ends_with(".tv_sec"); });
  }

  std::ranges::subrange<Source::const_iterator> all_;
};

struct Variable {
  std::string file;
  std::string function;
  std::string name;

  auto operator<=>(const Variable&) const = default;
};

using Statements = std::vector<std::pair<const Frame*, Statement>>;

/// Those of the frame's own function; else members and globals, which a helper of the same file keeps.
std::vector<std::size_t> subtracted(const Frame& frame, const Statement& statement, bool innermost,
                                    const std::map<Variable, std::size_t>& variables) {
  std::vector<std::size_t> local;
  std::vector<std::size_t> elsewhere;
  for (const auto& [variable, number] : variables) {
    if (variable.file == frame.file && statement.subtracts_from_it(variable.name))
      (variable.function == frame.function ? local : elsewhere).push_back(number);
  }
  return local.empty() && innermost ? elsewhere : local;
}

}  // namespace

std::vector<SiteVariables> variables_of(const Trace& trace) {
  std::map<std::string, Source> files;
  for (const auto& [file, lines] : trace.sources) files[file] = source_of(lines, !trace.library.empty());
  std::vector<SiteVariables> sites(trace.sites.size());
  std::vector<Statements> statements(sites.size());
  std::map<Variable, std::size_t> variables;
  for (std::size_t i = 0; i < sites.size(); ++i) {
    const Site& site = trace.sites[i];
    if (site.timer == "timeit" || site.timer == "CUDA events") continue;
    for (std::size_t depth = 0; depth < std::min(frames_read, site.frames.size()); ++depth) {
      const Frame& frame = site.frames[depth];
      const Source& source = files[frame.file];
      const auto own = find_statement(source, frame.line, depth > 0 ? site.frames[depth - 1].function : "");
      if (own == source.end()) continue;
      for (const std::string& name :
           statements[i].emplace_back(&frame, Statement(source, own)).second.kept_in)
        sites[i].kept_in.push_back(
            variables.try_emplace({frame.file, frame.function, name}, variables.size()).first->second);
    }
  }

  std::set<std::size_t> used;
  for (std::size_t i = 0; i < sites.size(); ++i) {
    for (const auto& [frame, statement] : statements[i]) {
      // The outermost line that subtracts knows best: a helper may only count from its own first reading.
      const auto found = subtracted(*frame, statement, frame == trace.sites[i].frames.data(), variables);
      if (!found.empty()) sites[i].less = found;
    }
    used.insert(sites[i].less.begin(), sites[i].less.end());
  }
  for (SiteVariables& site : sites)
    std::erase_if(site.kept_in, [&](std::size_t each) { return !used.contains(each); });
  return sites;
}

}  // namespace photofinish::check
