// A run's answer. It is about the user's kernels if there are any, else about the ladder, else about GPU
// against CPU; and with only one of those two, about its best code against the library.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "app/report/findings/answer.hpp"
#include "app/report/findings/climb.hpp"
#include "app/report/findings/costs.hpp"
#include "app/report/findings/notes.hpp"
#include "app/report/findings/standings.hpp"
#include "app/report/views/verdicts.hpp"
#include "app/report/views/views.hpp"
#include "app/support/text.hpp"
#include "app/support/units.hpp"

namespace photofinish {
namespace {

/// First the memory that most programs have.
constexpr std::array<std::optional<HostMemory>, 3> answered_routes{HostMemory::pageable, HostMemory::pinned,
                                                                   std::nullopt};

std::optional<SpeedRatio> by_route(const Speedups& gpu, std::optional<HostMemory> transfers) {
  return transfers && !moves_data(gpu.subject) ? std::nullopt : gpu.with(transfers);
}

std::string introduced(const TimedVariant& timed) {
  return timed.label() +
         (timed.variant->name == "cpu-tuned" ? " (photofinish's own SIMD code, on all threads)" : "");
}

/// Such as "Against opencv, it is 2 times slower from a cv::Mat and 9 times faster with the data on the
/// card."
std::string against_sentence(const Speedups& gpu, const CaseResult& result) {
  std::vector<std::string> clauses;
  for (const std::optional<HostMemory> transfers : answered_routes) {
    if (const auto ratio = by_route(gpu, transfers))
      clauses.push_back(speed_phrase(*ratio) + " " + route_phrase(transfers, result));
  }
  return fmt::format("Against {}, it is {}.", introduced(gpu.baseline), listed(clauses));
}

std::string time_and_ceiling(const TimedVariant& subject) {
  return fmt::format("takes {}, and {}.", format_time(subject.time_ns()), ceiling_clause(subject));
}

/// The library on its side; without one, the baseline; and else the best of the others.
std::optional<TimedVariant> rival_of(const TimedVariant& subject, const CaseResult& result) {
  const auto is_another = [&](const std::optional<TimedVariant>& other) {
    return other && kernel_name(*other->variant) != kernel_name(*subject.variant);
  };
  if (const auto library = library_on(subject.variant->side, result); is_another(library)) return library;
  if (const auto baseline = baseline_of(result);
      baseline && is_another(baseline) && baseline->on_gpu() == subject.on_gpu())
    return baseline;
  for (const TimedVariant& each : contenders(result)) {
    if (is_another(each) && each.on_gpu() == subject.on_gpu()) return each;
  }
  return std::nullopt;
}

void add_contest(std::vector<Contest>& contests, const TimedVariant& subject, const std::string& name,
                 const CaseResult& result) {
  if (const auto rival = rival_of(subject, result))
    contests.push_back({&result, speed_over(subject, *rival), name, rival->label()});
}

Document one_kernel_answer(const TimedVariant& kernel, const CaseNames& names) {
  const CaseResult& result = *names.all().front();
  std::vector<Contest> contests;
  // Against a faster kernel of the user's, that one's sentence has said it.
  const std::optional<TimedVariant> rival = rival_of(kernel, result);
  if (rival && !(rival->variant->kernel && rival->time_ns() < kernel.time_ns()))
    add_contest(contests, kernel, kernel.label(), result);
  Document document = verdicts_on(contests, names);
  std::string text = (contests.empty() ? kernel.label() : "It") + " " + time_and_ceiling(kernel);
  if (const auto gpu = gpu_against_cpu(result); gpu && gpu->subject == kernel)
    text += " " + against_sentence(*gpu, result);
  document.emplace_back(Paragraph{text});
  if (const std::string note = kernel_note(kernel); !note.empty())
    document.emplace_back(Paragraph{note, Tone::plain, "Note"});
  return document;
}

Document kernels_answer(const CaseNames& names) {
  Document document;
  std::vector<Contest> contests;
  const CaseResult* last = nullptr;
  for (const CaseResult* result : names.all()) {
    for (const TimedVariant& kernel : own_kernels(*result)) {
      if (names.all().size() == 1) append(document, one_kernel_answer(kernel, names));
      add_contest(contests, kernel, kernel_name(*kernel.variant), *result);
      last = result;
    }
  }
  if (names.all().size() == 1 || last == nullptr) return document;
  document = verdicts_on(contests, names);
  for (const TimedVariant& kernel : own_kernels(*last))
    document.emplace_back(
        Paragraph{fmt::format("At {}, {} {}", names.list({last}), kernel.label(), time_and_ceiling(kernel))});
  return document;
}

/// Of a single case. The table has the reasons.
Document faulty_kernels(const CaseResult& result) {
  std::vector<std::string> clauses;
  for (const VariantResult& variant : result.variants) {
    if (variant.kernel && variant.old != true && is_faulty(variant))
      clauses.push_back(variant.label() + " " + fault_phrase(variant));
  }
  if (clauses.empty()) return {};
  return {Paragraph{(clauses.size() > 3 ? fmt::format("{} of your kernels' rows have no time", clauses.size())
                                        : listed(clauses)) +
                        ".",
                    Tone::bad}};
}

Document ladder_answer(const std::vector<TimedRung>& rungs, const CaseResult& result) {
  const TimedVariant& top = rungs.back().timed;
  const auto gain = [&](std::size_t i) { return speed_over(rungs[i].timed, rungs[i - 1].timed).median; };
  std::size_t best = 1;
  for (std::size_t i = 2; i < rungs.size(); ++i) best = gain(i) > gain(best) ? i : best;
  const SpeedRatio climb = speed_over(top, rungs.front().timed);
  std::string text = fmt::format("{} {}", top.label(), time_and_ceiling(top));
  if (const auto library = library_on(Processor::gpu, result))
    text += fmt::format(" Against {}, it is {}.", library->label(), speed_phrase(speed_over(top, *library)));
  return {Paragraph{fmt::format("In {} steps from {}, the same product gets {}. The largest step is to {}.",
                                rungs.size() - 1, rungs.front().timed.label(), speed_phrase(climb),
                                rungs[best].timed.label()),
                    tone_of(climb), "Ladder"},
          Paragraph{text}};
}

std::string cpu_rival(const Speedups& gpu, const CaseResult& result) {
  return gpu.baseline == fastest_on(Processor::cpu, result) ? "the best CPU code" : gpu.baseline.label();
}

/// Where the GPU beats the CPU's library from pageable memory, though not the best CPU code.
void add_library_wins(std::vector<Contest>& contests, const Cases& cases) {
  for (const CaseResult* result : cases) {
    const Speedups gpu = gpu_against_cpu(*result).value();
    const std::optional<TimedVariant> library = library_on(Processor::cpu, *result);
    if (!library || !gpu.pageable() || gpu.pageable().value().wins()) continue;
    const std::optional<SpeedRatio> ratio = speedups_of(gpu.subject, *library).pageable();
    if (ratio && ratio->wins())
      contests.push_back(
          {result, *ratio, "Even " + route_phrase(HostMemory::pageable, *result) + ", it", library->label()});
  }
}

Document gpu_answer(const Cases& cases, const CaseNames& names) {
  std::vector<Contest> contests;
  for (const std::optional<HostMemory> transfers : answered_routes) {
    for (const CaseResult* result : cases) {
      const Speedups gpu = gpu_against_cpu(*result).value();
      if (const auto ratio = by_route(gpu, transfers))
        contests.push_back({result, *ratio, capitalised(route_phrase(transfers, *result)) + ", the GPU",
                            cpu_rival(gpu, *result)});
    }
  }
  if (names.all().size() > 1) add_library_wins(contests, cases);
  return verdicts_on(contests, names);
}

Document who_raced(const CaseResult& result) {
  const Speedups gpu = gpu_against_cpu(result).value();
  std::string text = fmt::format("That is {} against {}. It {}", gpu.subject.label(),
                                 introduced(gpu.baseline), time_and_ceiling(gpu.subject));
  if (const auto library = library_on(Processor::cpu, result); library && library != gpu.baseline)
    text += " " + against_sentence(speedups_of(gpu.subject, *library), result);
  return {Paragraph{text}};
}

Document break_even_table(std::span<const Sweep> sweeps, const CaseNames& names) {
  Grid grid{.header = {"break-even", "on the card", transfers_header(HostMemory::pinned),
                       transfers_header(HostMemory::pageable)},
            .left_columns = 4};
  std::set<std::string> subjects;
  std::set<std::string> rivals;
  for (const Sweep& sweep : sweeps) {
    if (sweep.size() == 1 || break_even(sweep, std::nullopt).compared() == 0) continue;
    GridRow& row = grid.rows.emplace_back(
        GridRow{.cells = {sweep.front()->workload + names.differences(sweep)}, .link = sweep_title(sweep)});
    for (const auto transfers : {std::optional<HostMemory>(), {HostMemory::pinned}, {HostMemory::pageable}}) {
      const BreakEven found = break_even(sweep, transfers);
      if (found.from != nullptr) row.cell_tones[grid.header[row.cells.size()]] = Tone::win;
      if (found.does_not_win.size() == sweep.size())
        row.cell_tones[grid.header[row.cells.size()]] = Tone::loss;
      row.cells.push_back(break_even_phrase(found, sweep));
    }
    for (const CaseResult* result : sweep) {
      const std::optional<Speedups> gpu = gpu_against_cpu(*result);
      if (!gpu) continue;
      subjects.insert(gpu->subject.variant->kernel ? "your kernel" : "the GPU");
      rivals.insert(cpu_rival(*gpu, *result));
    }
  }
  if (grid.rows.empty()) return {};
  return {Paragraph{fmt::format("The sizes at which {} is faster than {}:", *subjects.rbegin(),
                                rivals.size() == 1 ? *rivals.begin() : "the baseline"),
                    Tone::strong},
          grid};
}

Document one_side_answer(const Cases& cases, const CaseNames& names) {
  std::vector<Contest> contests;
  std::optional<TimedVariant> subject;
  for (const CaseResult* result : cases) {
    const std::vector<TimedVariant> order = contenders(*result);
    const auto ours =
        std::ranges::find(order, false, [](const TimedVariant& each) { return each.variant->library; });
    subject = ours == order.end() ? order.front() : *ours;
    add_contest(contests, *subject, subject->label(), *result);
  }
  Document document = verdicts_on(contests, names);
  if (subject && names.all().size() > 1 && contests.empty()) {
    document.emplace_back(Paragraph{fmt::format("At {}, {} {}", names.list({cases.back()}), subject->label(),
                                                time_and_ceiling(*subject))});
  }
  if (subject && names.all().size() == 1)
    document.emplace_back(Paragraph{introduced(*subject) + " " + time_and_ceiling(*subject)});
  return document;
}

Document built_in_answer(std::span<const Sweep> sweeps, const CaseNames& names) {
  Cases both_sides;
  Cases one_side;
  bool has_cpu_tuned = false;
  for (const Sweep& sweep : sweeps) {
    const bool compared = break_even(sweep, std::nullopt).compared() > 0;
    for (const CaseResult* result : sweep) {
      if (compared && sweep.size() == 1) both_sides.push_back(result);
      if (!compared && !contenders(*result).empty()) one_side.push_back(result);
      const std::optional<TimedVariant> cpu = fastest_on(Processor::cpu, *result);
      has_cpu_tuned |= cpu && cpu->variant->name == "cpu-tuned";
    }
  }
  Document document = gpu_answer(both_sides, names);
  if (names.all().size() == 1 && !both_sides.empty()) append(document, who_raced(*both_sides.front()));
  append(document, one_side_answer(one_side, names));
  append(document, break_even_table(sweeps, names));
  if (names.all().size() > 1 && has_cpu_tuned)
    document.emplace_back(
        Paragraph{"cpu-tuned is photofinish's own SIMD code, on all threads.", Tone::faint});
  return document;
}

Document main_answer(std::span<const Sweep> sweeps, const CaseNames& names) {
  const auto every_case = [&](const auto& holds) {
    return std::ranges::all_of(names.all(), [&](const CaseResult* result) {
      return std::ranges::all_of(contenders(*result), holds);
    });
  };
  const CaseResult& first = *names.all().front();
  const bool one_case = names.all().size() == 1;
  Document document = one_case ? faulty_kernels(first) : Document();
  if (every_case([](const TimedVariant&) { return false; })) return {Paragraph{"No variant has a time."}};
  if (every_case([](const TimedVariant& each) { return each.rounds() < fewest_for_interval; })) {
    document.emplace_back(
        Paragraph{fmt::format("The fastest is undecided: {}.", how_to_decide(Doubt::few_rounds))});
    return document;
  }
  append(document, kernels_answer(names));
  if (!document.empty()) {
    append(document, break_even_table(sweeps, names));
    return document;
  }
  if (const std::vector<TimedRung> rungs = timed_rungs(first); one_case && rungs.size() > 1)
    return ladder_answer(rungs, first);
  return built_in_answer(sweeps, names);
}

}  // namespace

Document answer_view(std::span<const Sweep> sweeps) {
  if (sweeps.empty()) return {};
  const CaseNames names(sweeps);
  Document document = main_answer(sweeps, names);
  if (names.all().size() == 1) append(document, job_view(*names.all().front()).answer);
  if (sweeps.size() == 1 && names.all().size() > 1) append(document, pace_of_sweep(sweeps.front()));
  return document;
}

}  // namespace photofinish
