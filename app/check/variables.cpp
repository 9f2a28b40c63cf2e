#include "app/check/variables.hpp"

#include <cctype>
#include <cstring>
#include <set>
#include <span>

#include "app/check/words.hpp"

namespace photofinish::check {
namespace {

constexpr std::size_t frames_read = 3;
constexpr std::size_t lines_read = 100;

using Words = std::vector<std::string>;

bool is_name(std::string_view word) {
  return std::isalpha(static_cast<unsigned char>(word[0])) != 0 || word[0] == '_';
}

/// Names, with their members and indices as in "t[0].tv_sec", numbers, and signs.
Words words_of(std::string line, bool python) {
  line = line.substr(0, line.find(python ? "#" : "//"));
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
  if (next(1) == "=") return next(2) != "=";
  return i > 0 && words[i - 1] == "&" &&
         std::ranges::any_of(std::span(words).first(i), [](const std::string& word) {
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
    const Words before{",", ";", "-"};
    const Words after{",", ";", "-", "+"};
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

/// The lines from that of a frame on.
class Statement {
 public:
  Statement(const Frame& frame, const std::vector<Words>& file)
      : lines_(std::span(file)
                   .subspan(frame.line - 1)
                   .first(std::min(lines_read, file.size() + 1 - frame.line))) {
    const Words& own = lines_.front();
    if (std::ranges::count(own, "-") > 0) return;  // What it keeps is a difference.
    for (std::size_t i = 0; i < own.size() && kept_in.empty(); ++i) {
      if (is_name(own[i]) && is_assigned(own, i)) kept_in.push_back(own[i]);
    }
    if (const Words& above = file[std::max(frame.line, 2) - 2]; above.size() > 1 && above.back() == "=")
      kept_in.assign(1, above[above.size() - 2]);
    // A stop may go on as the next start: `last = now`.
    for (const Words& line : kept_in.empty() ? lines_.first(0) : lines_) {
      const std::size_t length = line.size() - static_cast<std::size_t>(!line.empty() && line.back() == ";");
      if (length == 3 && line[1] == "=" && line[2] == kept_in.front()) kept_in.push_back(line[0]);
    }
  }

  [[nodiscard]] bool subtracts_from_it(const std::string& earlier) const {
    if (kept_in.empty()) return has_word(lines_.front(), earlier, false);
    const std::string& later = kept_in.front();
    for (std::size_t i = 0; i < lines_.size() && later != earlier; ++i) {
      if (subtracts(lines_[i], later, earlier)) return true;
      if (i > 0 && (has_word(lines_[i], earlier, true) || has_word(lines_[i], later, true))) break;
    }
    return false;
  }

  Words kept_in;

 private:
  std::span<const Words> lines_;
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
  std::map<std::string, std::vector<Words>> files;
  for (const auto& [file, lines] : trace.sources) {
    for (const std::string& line : lines) files[file].push_back(words_of(line, !trace.library.empty()));
  }
  std::vector<SiteVariables> sites(trace.sites.size());
  std::vector<Statements> statements(sites.size());
  std::map<Variable, std::size_t> variables;
  for (std::size_t i = 0; i < sites.size(); ++i) {
    const Site& site = trace.sites[i];
    if (site.timer == "timeit" || site.timer == "CUDA events") continue;
    for (const Frame& frame : std::span(site.frames).first(std::min(frames_read, site.frames.size()))) {
      if (frame.line < 1 || std::ssize(files[frame.file]) < frame.line) continue;
      for (const std::string& name :
           statements[i].emplace_back(&frame, Statement(frame, files[frame.file])).second.kept_in)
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
