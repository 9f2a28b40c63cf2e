// What `check` found in the user's program: the findings, each interval, and the whole run.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "app/report/charts/charts.hpp"
#include "app/report/findings/parts.hpp"
#include "app/report/views/cells.hpp"
#include "app/report/views/views.hpp"
#include "app/support/text.hpp"
#include "app/support/units.hpp"

namespace photofinish {
namespace {

constexpr std::size_t most_kernels_shown = 5;

std::string counted(std::ptrdiff_t count, std::string_view thing) {
  return fmt::format("{} {}{}", count, thing, count == 1 ? "" : "s");
}

Document verdict_of(const Record& record, const ProgramCheck& check) {
  const auto errors = std::ranges::count(check.findings, Level::error, &CheckFinding::level);
  const auto notes = std::ssize(check.findings) - errors;
  const std::string besides =
      notes > 0 ? fmt::format(" There {} {}.", notes == 1 ? "is" : "are", counted(notes, "note")) : "";
  Document document;
  if (errors > 0) {
    document.emplace_back(Paragraph{counted(errors, "error") + " found." + besides, Tone::bad});
  } else if (!check.conclusive.value_or(true)) {
    document.emplace_back(Paragraph{"Nothing can be vouched for." + besides, Tone::caution});
  } else if (!check.intervals.empty()) {
    document.emplace_back(Paragraph{fmt::format("No error found in the {} that it timed.{}",
                                                counted(std::ssize(check.intervals), "interval"), besides),
                                    Tone::good});
  }
  for (const std::string& caveat : check.caveats) document.emplace_back(Paragraph{caveat, Tone::caution});
  document.emplace_back(
      Paragraph{fmt::format("The program {} with exit status {}.",
                            record.complete ? "ended" : "was interrupted, and ended", check.exit_status),
                check.exit_status == 0 ? Tone::faint : Tone::caution});
  return document;
}

Listing listing_of(const std::vector<SourceLine>& lines) {
  std::size_t widest = 0;
  std::size_t indent = std::string::npos;
  for (const SourceLine& line : lines) {
    widest = std::max(widest, display_width(line.where));
    indent = std::min(indent, line.text.find_first_not_of(' '));
  }
  Listing listing{.tone = Tone::bad};
  for (const SourceLine& line : lines) {
    if (line.at_fault) listing.marked.insert(listing.lines.size());
    listing.lines.push_back(
        fmt::format("{:<{}}  {}", line.where, widest, line.text.substr(std::min(indent, line.text.size()))));
  }
  return listing;
}

Document findings_of(const ProgramCheck& check, bool on_page) {
  Document document;
  for (const CheckFinding& finding : check.findings) {
    const bool error = finding.level == Level::error;
    append(document,
           {Heading{fmt::format("{}: {}, in {}", error ? "Error" : "Note", finding.pitfall, finding.where)},
            Paragraph{finding.message, error ? Tone::bad : Tone::plain}});
    if (on_page && finding.source) document.emplace_back(listing_of(*finding.source));
    append(document, {Paragraph{finding.fix, Tone::plain, "Fix"},
                      Paragraph{"photofinish pitfalls " + finding.pitfall, Tone::faint, "See"}});
    if (on_page) append(document, close_up_chart(finding));
  }
  return document;
}

/// The largest first, and none that is under a hundredth.
std::string made_of(const PartTimes& parts) {
  double total_ns = 0;
  std::vector<std::pair<double, std::string_view>> sorted;
  for (std::size_t i = 0; i < parts.ns.size(); ++i) {
    total_ns += parts.ns.at(i);
    sorted.emplace_back(parts.ns.at(i), words_for(static_cast<Part>(i)));
  }
  std::ranges::sort(sorted, std::greater());
  std::vector<std::string> texts;
  for (const auto& [ns, words] : sorted) {
    if (ns > total_ns / 100) texts.push_back(fmt::format("{} {}", words, format_time(ns)));
  }
  return fmt::format("{}", fmt::join(texts, ", "));
}

/// The program's own by name, and the libraries' in one sum.
std::string kernels_text(std::vector<KernelTime> kernels,
                         const std::optional<std::vector<KernelTime>>& libraries) {
  std::erase_if(kernels, [](const KernelTime& kernel) { return kernel.library.has_value(); });
  std::vector<std::string> texts;
  for (const KernelTime& kernel : std::span(kernels).first(std::min(kernels.size(), most_kernels_shown))) {
    const std::string time = format_time(kernel.mean_ns);
    texts.push_back(fmt::format(
        "{} ({})", short_kernel_name(kernel.name),
        kernel.count > 1 ? fmt::format("{} times, {} on average", format_count(kernel.count), time) : time));
  }
  if (kernels.size() > most_kernels_shown) texts.emplace_back("others");
  if (libraries) {
    std::uint64_t count = 0;
    double total_ns = 0;
    std::vector<std::string> names;
    for (const KernelTime& library : *libraries) {
      count += library.count;
      total_ns += static_cast<double>(library.count) * library.mean_ns;
      names.push_back(library.name);
    }
    texts.push_back(fmt::format("{} kernel{} of {} ({} in all)", format_count(count), count == 1 ? "" : "s",
                                listed(names), format_time(total_ns)));
  }
  return listed(texts);
}

Document intervals_of(const ProgramCheck& check) {
  if (check.intervals.empty()) return {};
  Grid grid{.header = {"interval", "timer", "repeats", "reading", "least", "most", "GPU work"},
            .left_columns = 2,
            .minor_columns = {"timer", "least", "most"}};
  Document details;
  for (const TimedInterval& interval : check.intervals) {
    const auto end = [&](std::size_t i) {
      return interval.count > 1 ? format_time(interval.reading_range_ns.at(i)) : "";
    };
    grid.rows.push_back({{interval_name(interval), interval.timer, format_count(interval.count),
                          format_time(interval.reading_ns), end(0), end(1),
                          interval.gpu_ns > 0 ? format_time(interval.gpu_ns) : "-"}});
    const std::string parts = made_of(interval.parts_ns);
    if (parts.empty() || (interval.gpu_ns == 0 && interval.parts_ns[Part::host] > 0.9 * interval.reading_ns))
      continue;
    details.emplace_back(Paragraph{
        fmt::format("{}: {}.{}", interval_name(interval), parts,
                    interval.kernels.empty()
                        ? ""
                        : " It launched " + kernels_text(interval.kernels, interval.libraries) + ".")});
  }
  drop_empty_columns(grid);
  Document document{Heading{"What the program timed"}, grid};
  append(document, details);
  if (std::ranges::any_of(check.intervals, [](const TimedInterval& each) { return each.count > 1; }))
    document.emplace_back(
        Paragraph{"Of several repeats, the figures are those of the median one.", Tone::faint});
  if (std::ranges::any_of(check.intervals, &TimedInterval::guessed))
    document.emplace_back(
        Paragraph{"A ? marks two readings that the program may not subtract.", Tone::faint});
  return document;
}

Document whole_run(const ProgramCheck& check) {
  if (!check.watched) return {};
  Document document{
      Heading{"The whole run"},
      Paragraph{fmt::format("It took {}: {}. The GPU was idle for {}.", format_time(check.run_ns),
                            made_of(check.parts_ns), format_time(check.gpu_idle_ns))}};
  if (!check.kernels.empty())
    document.emplace_back(Paragraph{"It launched " + kernels_text(check.kernels, check.libraries) + "."});
  document.emplace_back(
      Paragraph{fmt::format("Watching cost at least {}. That leaves out what it adds to each launch, which "
                            "shows where kernels take only microseconds.",
                            format_time(check.parts_ns[Part::watching])),
                Tone::faint});
  return document;
}

}  // namespace

std::string check_title(const ProgramCheck& check) {
  const std::filesystem::path program = check.command.empty() ? "a program" : check.command.front();
  return "Timing check of " + shortened(program.filename().string(), 80);
}

Document check_view(const Record& record, const ProgramCheck& check) {
  Document document = intervals_of(check);
  append(document, whole_run(check));
  append(document, findings_of(check, false));
  document.emplace_back(Heading{check_title(check)});
  append(document, verdict_of(record, check));
  return document;
}

Document check_page(const Record& record, const ProgramCheck& check) {
  Document document = verdict_of(record, check);
  append(document, findings_of(check, true));
  append(document, intervals_of(check));
  append(document, whole_run(check));
  append(document, timeline_chart(check));
  return document;
}

}  // namespace photofinish
