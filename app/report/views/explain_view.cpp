// Why each kernel of a program, or each GPU row of a race, takes as long as it does.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "app/record/names.hpp"
#include "app/report/charts/charts.hpp"
#include "app/report/findings/parts.hpp"
#include "app/report/findings/ranking.hpp"
#include "app/report/views/views.hpp"
#include "app/support/text.hpp"
#include "app/support/units.hpp"

namespace photofinish {
namespace {

std::string code_of(const Explanation& explanation, const std::string& where) {
  for (const SourceLine& line : explanation.source.value_or(std::vector<SourceLine>())) {
    if (line.where == where)
      return line.text.substr(std::min(line.text.find_first_not_of(' '), line.text.size()));
  }
  return "";
}

/// To two digits, since it is an estimate.
std::string rough_time(double time_ns) {
  const double unit = std::pow(10, std::floor(std::log10(std::max(time_ns, 1.0))) - 1);
  const double rounded = std::round(time_ns / unit) * unit;
  const int thousands = std::clamp(static_cast<int>(std::log10(std::max(rounded, 1.0))) / 3, 0, 3);
  return fmt::format("{:g} {}", rounded / std::pow(1000, thousands),
                     std::array{"ns", "µs", "ms", "s"}.at(thousands));
}

Document causes_of(const Explanation& explanation) {
  Grid grid;
  std::string last_line;
  for (const Cause& cause : explanation.causes.value_or(std::vector<Cause>())) {
    if (cause.where && *cause.where != std::exchange(last_line, *cause.where))
      grid.rows.push_back({{*cause.where}, Tone::strong, code_of(explanation, *cause.where)});
    grid.rows.push_back({{std::string(name_of(cause.cause))},
                         Tone::plain,
                         fmt::format("{} That costs about {}.", cause.message, rough_time(cause.cost_ns))});
    grid.rows.push_back({{"Fix"}, Tone::good, cause.fix});
  }
  return grid.rows.empty() ? Document() : Document{grid};
}

bool lacks_lines(const Explanation& explanation, const std::string& kernel) {
  const std::string name = shortened(kernel, 80);
  return explanation.lines && !explanation.lines->empty() &&
         std::ranges::count(*explanation.lines, name, &LineCounts::where) == std::ssize(*explanation.lines);
}

Document counts_table(const Explanation& explanation) {
  Grid grid{.header = {"line", "access", "requests", "sectors or passes", "fewest possible", "times that"},
            .left_columns = 2,
            .minor_columns = {"requests", "fewest possible"}};
  for (const LineCounts& line : explanation.lines.value_or(std::vector<LineCounts>())) {
    const double excess =
        static_cast<double>(line.actual) / static_cast<double>(std::max<std::uint64_t>(line.ideal, 1));
    grid.rows.push_back({{line.where, fmt::format("{} {}", name_of(line.space), name_of(line.kind)),
                          format_count(line.requests), format_count(line.actual), format_count(line.ideal),
                          format_ratio(excess)}});
  }
  if (grid.rows.empty()) return {};
  if (!explanation.sampled) return {grid};
  return {grid, Paragraph{fmt::format("The counts are scaled up from {} of the blocks.",
                                      format_share(*explanation.sampled)),
                          Tone::faint}};
}

/// Each line's bar is as long as the sectors and passes that it took. The solid part could not be avoided.
Document source_with_bars(const Explanation& explanation) {
  constexpr double bar_columns = 12;
  if (!explanation.source || explanation.source->empty()) return {};
  std::map<std::string, std::array<double, 2>> sums;
  double longest = 1;
  for (const LineCounts& line : explanation.lines.value_or(std::vector<LineCounts>())) {
    auto& [actual, ideal] = sums[line.where];
    ideal += static_cast<double>(line.ideal);
    longest = std::max(longest, actual += static_cast<double>(line.actual));
  }
  const std::size_t widest = std::ranges::max(*explanation.source, {}, [](const SourceLine& line) {
                               return line.where.size();
                             }).where.size();
  Listing listing{.tone = Tone::bad};
  for (const SourceLine& line : *explanation.source) {
    const auto [actual, ideal] = sums[line.where];
    std::string bar;
    for (int column = 0; column < bar_columns; ++column) {
      const double start = column * longest / bar_columns;
      const char* waste = start < actual ? "░" : " ";
      bar += start < ideal ? "█" : waste;
    }
    if (line.at_fault) listing.marked.insert(listing.lines.size());
    listing.lines.push_back(fmt::format("{} {:<{}} {}", bar, line.where, widest, line.text));
  }
  return {listing,
          Paragraph{"A bar is the sectors or passes that its line took: █ the fewest possible, ░ the rest.",
                    Tone::faint}};
}

Document pictures_of(const Explanation& explanation) {
  Document document = source_with_bars(explanation);
  for (const Cause& cause : explanation.causes.value_or(std::vector<Cause>())) {
    if (!cause.warp) continue;
    append(document, warp_chart(*cause.warp, cause.where.value_or("")));
    break;
  }
  return document;
}

std::string shell_word(const std::string& word) {
  const auto is_plain = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
           std::string_view("_-./=:,+").find(letter) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + "'";
}

/// Nsight Compute knows a kernel by its name without namespaces and template arguments.
std::string nsight_command(const ExplainedKernel& kernel, const std::vector<std::string>& command) {
  std::string name = kernel.name.substr(0, kernel.name.find('<'));
  name.erase(0, name.find_last_of(": ") + 1);
  std::string text = "ncu --set full -c 1 -k " + shell_word(name);
  for (const std::string& word : command) text += " " + shell_word(word);
  return text;
}

Document kernel_section(const ExplainedKernel& kernel, const ExplainedProgram& program,
                        const std::vector<std::string>& command, bool on_page) {
  const std::string name = short_kernel_name(kernel.name);
  std::string opening = fmt::format(
      "{} takes {}, {}{} of the GPU's time.", name, format_time(kernel.time_ns),
      kernel.launches > 1 ? fmt::format("and its {} launches ", format_count(kernel.launches)) : "",
      format_share(kernel.total_ns / program.kernels_ns));
  if (kernel.bytes > 0 && kernel.ceiling)
    opening += fmt::format(" It moves {}, which this card can copy in {}.",
                           format_bytes(kernel.bytes.value()), format_time(*kernel.ceiling * kernel.time_ns));
  Document document{Heading{name}, Paragraph{opening}};
  append(document, causes_of(kernel));
  if (kernel.done == true)
    document.emplace_back(Paragraph{"It is near the speed of a copy, so it is done.", Tone::good});
  if (kernel.not_counted) document.emplace_back(Paragraph{*kernel.not_counted, Tone::caution});
  if (kernel.first_cause() == nullptr && kernel.done != true) {
    append(document, {Paragraph{kernel.done ? "No cause that was counted explains its time; it may be bound "
                                              "by its arithmetic. Nsight Compute can tell:"
                                            : "Nsight Compute can tell what holds it back:"},
                      Listing{{nsight_command(kernel, command)}}});
  }
  if (kernel.first_cause() != nullptr && lacks_lines(kernel, kernel.name))
    document.emplace_back(Paragraph{"To see which line that is, build it with nvcc -lineinfo.", Tone::faint});
  if (on_page) append(document, pictures_of(kernel));
  if (on_page || kernel.first_cause() != nullptr) append(document, counts_table(kernel));
  return document;
}

Document causes_table(const std::vector<TimedVariant>& rows) {
  Grid grid{.header = {"variant", "causes", "first at", "its cost"},
            .left_columns = 3,
            .minor_columns = {"first at"}};
  for (const TimedVariant& row : rows) {
    const Explanation& explanation = row.variant->explanation;
    const Cause* first = explanation.first_cause();
    std::vector<std::string_view> names;
    for (const Cause& cause : explanation.causes.value()) names.push_back(name_of(cause.cause));
    if (first == nullptr) {
      grid.rows.push_back({{row.label()}, Tone::faint, explanation.not_counted.value_or("none found")});
    } else {
      grid.rows.push_back({{row.label(), fmt::format("{}", fmt::join(names, ", ")), first->where.value_or(""),
                            rough_time(first->cost_ns)}});
    }
  }
  return {grid};
}

}  // namespace

std::string explain_title(const ExplainedProgram& program) {
  return "The kernels of " + shortened(program.command.empty() ? "a program" : program.command.front(), 80);
}

Document explain_view(const ExplainedProgram& program, const std::vector<std::string>& command,
                      bool on_page) {
  constexpr double least_share = 0.02;
  Document document;
  double shown_ns = 0;
  std::size_t shown = 0;
  for (const ExplainedKernel& kernel : program.kernels) {
    if (shown > 0 && !kernel.done && (kernel.total_ns < least_share * program.kernels_ns || shown >= 8))
      break;
    append(document, kernel_section(kernel, program, command, on_page));
    shown_ns += kernel.total_ns;
    ++shown;
  }
  Document closing;
  if (shown < program.kernels.size())
    closing.emplace_back(
        Paragraph{fmt::format("Other kernels take {} of the GPU's time.",
                              format_share(std::max(0.0, 1 - shown_ns / program.kernels_ns))),
                  Tone::faint});
  for (const std::string& caveat : program.caveats) closing.emplace_back(Paragraph{caveat, Tone::caution});
  if (program.exit_status != 0)
    closing.emplace_back(
        Paragraph{fmt::format("The program ended with exit status {}.", program.exit_status), Tone::caution});
  if (!closing.empty()) document.emplace_back(Heading{"The whole run"});
  append(document, closing);
  return document;
}

Document explained_rows_view(const CaseResult& result, bool on_page) {
  std::vector<TimedVariant> rows = timed_variants(result);
  std::erase_if(rows, [](const TimedVariant& row) { return !row.variant->explanation.causes; });
  Document document = rows.size() > 1 ? causes_table(rows) : Document();
  std::ranges::stable_sort(rows, {}, &TimedVariant::time_ns);
  std::set<std::string> told;
  for (const TimedVariant& row : rows) {
    const Explanation& explanation = row.variant->explanation;
    // A terminal has room for one row in full, and a page for each variant's best.
    const bool wanted = on_page ? told.insert(row.variant->name).second
                                : told.empty() && (rows.size() == 1 || row.variant->kernel);
    if (!wanted) continue;
    told.insert(row.variant->name);
    if (explanation.not_counted && rows.size() == 1)
      document.emplace_back(Paragraph{row.label() + ": " + *explanation.not_counted, Tone::faint, "Why"});
    if (explanation.first_cause() == nullptr) continue;
    document.emplace_back(
        Paragraph{fmt::format("What holds back {}, which takes {}:", row.label(), format_time(row.time_ns())),
                  Tone::plain, "Why"});
    append(document, causes_of(explanation));
    if (!on_page) continue;
    append(document, pictures_of(explanation));
    append(document, counts_table(explanation));
  }
  return document;
}

}  // namespace photofinish
