#include "app/report/formats/csv.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/record/names.hpp"
#include "app/record/params.hpp"
#include "app/report/findings/answer.hpp"
#include "app/report/findings/notes.hpp"
#include "app/report/findings/standings.hpp"
#include "app/support/text.hpp"

namespace photofinish {
namespace {

/// A row that also collects the names of its columns, so that the header cannot drift from it.
class Row {
 public:
  /// Text that a spreadsheet would take for a formula gets an apostrophe before it.
  Row& add(std::string_view column, std::string_view text) {
    const std::string plain = printable(text);
    const bool formula = plain.find_first_of("=+-@") == plain.find_first_not_of(' ') && !plain.empty();
    std::string cell = formula ? "'" : "";
    for (const char letter : plain) cell.append(letter == '"' ? 2 : 1, letter);
    return add_cell(column, cell.find_first_of(",;\" ") == std::string::npos ? cell : '"' + cell + '"');
  }

  Row& add(std::string_view column, double number) { return add_cell(column, fmt::format("{}", number)); }

  template <class T>
  Row& add(std::string_view column, const std::optional<T>& value) {
    return value ? add(column, *value) : add_cell(column, "");
  }

  Row& add_estimate(std::string_view column, const std::optional<Estimate>& value) {
    const auto part = [&](double number) { return value ? std::optional(number) : std::nullopt; };
    const Estimate estimate = value.value_or(Estimate{});
    return add(column, part(estimate.median))
        .add(fmt::format("{}_low", column), part(estimate.ci95[0]))
        .add(fmt::format("{}_high", column), part(estimate.ci95[1]));
  }

  [[nodiscard]] std::string header() const { return fmt::format("{}\n", fmt::join(columns_, ",")); }
  [[nodiscard]] std::string line() const { return fmt::format("{}\n", fmt::join(cells_, ",")); }

 private:
  Row& add_cell(std::string_view column, std::string cell) {
    columns_.emplace_back(column);
    cells_.push_back(std::move(cell));
    return *this;
  }

  std::vector<std::string> columns_;
  std::vector<std::string> cells_;
};

Row identity(const CaseResult& result, const VariantResult& variant, const Machine& machine) {
  const Params& params = result.params;
  Row row;
  row.add("workload", result.workload).add("size", params.size);
  for (const char* name : image_and_matmul_params) {
    const std::string text = param_text(params, name);
    const std::optional<double> number = parse_number<double>(text);
    number ? row.add(name, *number) : row.add(name, text);
  }
  row.add("image", result.image).add("taps", result.taps);
  row.add("cache", name_of(params.cache)).add("host_memory", name_of(params.host_memory));
  row.add("variant", variant.name).add("block", variant.block);
  const std::string card = machine.gpu ? machine.gpu->name : "";
  row.add("processor", variant.side == Processor::cpu ? machine.cpu.model : card);
  return row;
}

/// Last, so that the columns before them keep their places.
Row add_params(Row row, const Params& params) {
  row.add("params", fmt::format("{}", fmt::join(param_assignments(params), " ")));
  return row.add("resident",
                 fmt::format("{}", fmt::join(params.resident.value_or(std::vector<std::string>()), " ")));
}

Row add_kernel(Row row, const KernelInfo& kernel) {
  return row.add("kernel_file", file_of(kernel))
      .add("entry", kernel.entry)
      .add("call", kernel.call)
      .add("limits", limits_of(kernel));
}

std::string notes_cell(const CaseResult& result) {
  return fmt::format("{}", fmt::join(input_notes(result), " "));
}

Row add_cause(Row& row, const Cause* cause) {
  return row.add("first_cause", cause != nullptr ? name_of(cause->cause) : "")
      .add("first_cause_where", cause != nullptr ? cause->where : std::nullopt);
}

Row variant_row(const CaseResult& result, const VariantResult& variant, const Machine& machine) {
  const std::optional<TimedVariant> subject = as_timed(variant);
  const auto timed = [&](auto read) {
    return subject ? std::optional(read(*subject->timing)) : std::nullopt;
  };
  const std::optional<TimedVariant> baseline = subject ? baseline_of(result) : std::nullopt;
  const std::optional<Speedups> speedups =
      subject && baseline ? std::optional(speedups_of(*subject, *baseline)) : std::nullopt;
  const auto speedup = [&](std::optional<HostMemory> transfers) {
    return speedups ? speedups->with(transfers) : std::nullopt;
  };
  const auto verdict = [](const std::optional<SpeedRatio>& ratio) {
    return ratio ? word_for(ratio->difference) : "";
  };
  const HostMemory memory = result.params.host_memory;
  Row row = identity(result, variant, machine);
  row.add("status", status_word(variant)).add("reason", reason_for(variant));
  row.add("iterations", timed([](const Timing& t) { return static_cast<double>(t.iterations); }));
  row.add_estimate("time_ns", timed([](const Timing& t) { return t.time_ns; }));
  row.add_estimate("end_to_end_ns", subject ? end_to_end_ns(*subject, memory) : std::nullopt);
  row.add("baseline", baseline ? baseline->label() : "").add_estimate("speedup", speedup({}));
  row.add_estimate("end_to_end_speedup", speedup(memory));
  row.add("bound", timed([](const Timing& t) { return name_of(t.ceiling.bound); }));
  row.add("ceiling_fraction", timed([](const Timing& t) { return t.ceiling.fraction; }));
  row.add("relative_error", timed([](const Timing& t) { return t.relative_error; }));
  row.add("max_abs_error", timed([](const Timing& t) { return t.max_abs_error; }));
  row.add_estimate("other_memory_end_to_end_speedup", speedup(other(memory)));
  row.add("verdict", verdict(speedup({}))).add("end_to_end_verdict", verdict(speedup(memory)));
  row.add("notes", notes_cell(result));
  row = add_kernel(add_params(row, result.params), variant.kernel.value_or(KernelInfo{}));
  row.add_estimate("host_ns", subject ? std::optional<Estimate>(subject->timing->host_ns) : std::nullopt);
  row.add_estimate("kernel_ns", subject ? subject->timing->kernel_ns : std::nullopt)
      .add("note", variant.note);
  return add_cause(row, variant.explanation.first_cause());
}

Row explained_line_row(const ExplainedKernel& kernel, const LineCounts& line) {
  Row row;
  row.add("kernel", kernel.name)
      .add("launches", static_cast<double>(kernel.launches))
      .add("time_ns", kernel.time_ns);
  row.add("bytes", kernel.bytes).add("ceiling", kernel.ceiling);
  add_cause(row, kernel.first_cause());
  row.add("where", line.where).add("space", name_of(line.space)).add("kind", name_of(line.kind));
  row.add("requests", static_cast<double>(line.requests)).add("actual", static_cast<double>(line.actual));
  return row.add("ideal", static_cast<double>(line.ideal));
}

std::string explain_csv(const ExplainedProgram& program) {
  std::string text = explained_line_row({}, {}).header();
  for (const ExplainedKernel& kernel : program.kernels) {
    for (const LineCounts& line : kernel.lines.value_or(std::vector<LineCounts>()))
      text += explained_line_row(kernel, line).line();
  }
  return text;
}

Row standing_row(const Standing& standing, const Record& record) {
  Row row;
  row.add("rank", standing.rank)
      .add("variant", standing.name)
      .add("status", standing.status)
      .add("mean_time_ns", standing.mean_ns());
  for (std::size_t i = 0; i < record.cases.size(); ++i) {
    std::string column = "time_ns " + case_title(record.cases[i]);
    std::erase_if(column, [](char letter) {
      return letter == ',' || letter == '"' || letter == ';' || letter == '\n' || letter == '\r';
    });
    row.add(printable(column), standing.times_ns[i]);
  }
  row = add_kernel(row.add("reason", standing.reason), *standing.kernel);
  return add_cause(row, standing.cause);
}

Row pitfall_row(const PitfallResult& pitfall, const std::optional<Measurement>& reading) {
  Row row;
  row.add("pitfall", pitfall.name).add("verdict", name_of(pitfall.verdict)).add("reason", pitfall.reason);
  row.add("measurement", reading ? reading->label : "").add("unit", reading ? reading->unit : "");
  row.add_estimate("value", reading ? std::optional(reading->estimate()) : std::nullopt);
  return row;
}

Row comparison_row(const ComparedTime& time) {
  Row row = identity(*time.result, *time.timed.variant, time.run->record.machine);
  row.add("file", time.run->short_path).add_estimate("time_ns", time.timed.timing->time_ns);
  row.add_estimate("speed_ratio", time.speed).add("verdict", time.verdict());
  row.add_estimate("over_baseline", time.over_baseline).add("notes", notes_cell(*time.result));
  return add_params(row, time.result->params);
}

Row interval_row(const TimedInterval& interval) {
  Row row;
  row.add("start", interval.start).add("stop", interval.stop).add("called_from", interval.called_from);
  row.add("timer", interval.timer).add("count", static_cast<double>(interval.count));
  row.add("reading_ns", interval.reading_ns).add("gpu_ns", interval.gpu_ns);
  for (std::size_t i = 0; i < interval.parts_ns.ns.size(); ++i)
    row.add(fmt::format("{}_ns", name_of(static_cast<Part>(i))), interval.parts_ns.ns.at(i));
  return row;
}

}  // namespace

std::string to_csv(const Record& record) {
  if (record.check) {
    std::string text = interval_row({}).header();
    for (const TimedInterval& interval : record.check->intervals) text += interval_row(interval).line();
    return text;
  }
  if (record.explain) return explain_csv(*record.explain);
  if (is_a_ranking(record)) {
    std::string text;
    for (const Standing& standing : standings_of(record)) {
      const Row row = standing_row(standing, record);
      text += (text.empty() ? row.header() : "") + row.line();
    }
    return text;
  }
  if (record.pitfalls.empty()) {
    std::string text = variant_row({}, {}, {}).header();
    for (const CaseResult& result : record.cases) {
      for (const VariantResult& variant : result.variants)
        text += variant_row(result, variant, record.machine).line();
    }
    return text;
  }
  std::string text = pitfall_row({}, {}).header();
  for (const PitfallResult& pitfall : record.pitfalls) {
    if (pitfall.measurements.empty()) text += pitfall_row(pitfall, {}).line();
    for (const Measurement& reading : pitfall.measurements) text += pitfall_row(pitfall, reading).line();
  }
  return text;
}

std::string to_csv(const Comparison& comparison) {
  std::string text;
  for (const ComparedCase& shared : comparison.cases) {
    for (const ComparedTime& time : shared.times) {
      const Row row = comparison_row(time);
      text += (text.empty() ? row.header() : "") + row.line();
    }
  }
  return text;
}

}  // namespace photofinish
