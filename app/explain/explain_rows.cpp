#include "app/explain/explain_rows.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "app/engine/2_buffers/arena.hpp"
#include "app/engine/variant_run.hpp"
#include "app/explain/count_folder.hpp"
#include "app/explain/explanation.hpp"

namespace photofinish::explain {
namespace {

namespace fs = std::filesystem;

constexpr double row_budget_ns = 1e9;  // For one patched launch.
constexpr const char* launches_file = "launches";

fs::path folder_of_row(const fs::path& folder, std::size_t row) { return folder / std::to_string(row); }

/// The host's clock around each launch is rough, so it only shares out the time that the race measured.
std::vector<ChosenKernel> kernels_of_row(const fs::path& folder, double row_ns, const GpuInfo& card) {
  LaunchTimes times;
  std::ifstream list(folder / launches_file);
  double listed_ns = 0;
  for (LaunchShape shape; list >> shape.grid[0] >> shape.grid[1] >> shape.grid[2] >> shape.block[0] >>
                          shape.block[1] >> shape.block[2];) {
    std::string symbol;
    double time_ns = 0;
    if (list >> symbol >> time_ns) listed_ns += times[symbol][shape].emplace_back(std::max(time_ns, 1.0));
  }
  for (auto& [symbol, shapes] : times) {
    for (auto& [shape, times_ns] : shapes) {
      for (double& time_ns : times_ns) time_ns *= std::min(1.0, row_ns / listed_ns);
    }
  }
  return choose_kernels(times, times, row_budget_ns, card.multiprocessors);
}

double card_ns(const Timing& timing) { return timing.kernel_ns.value_or(timing.time_ns).median; }

void add_to(Explanation& row, Explanation kernel, double launches, const std::string& name) {
  const auto extend = [](auto& all, const auto& more) {
    if (more) std::ranges::copy(*more, std::back_inserter(all ? *all : all.emplace()));
  };
  for (Cause& cause : kernel.causes.value()) {
    cause.cost_ns *= launches;
    if (!name.empty()) cause.message = "In " + name + ": " + cause.message;
  }
  for (LineCounts& line : kernel.lines.value()) {
    for (std::uint64_t* count : {&line.requests, &line.actual, &line.ideal})
      *count = static_cast<std::uint64_t>(static_cast<double>(*count) * launches);
  }
  extend(row.causes, kernel.causes);
  extend(row.lines, kernel.lines);
  extend(row.source, kernel.source);
  if (!row.sampled) row.sampled = kernel.sampled;
  if (!row.not_counted) row.not_counted = kernel.not_counted;
}

std::optional<Explanation> explanation_of_row(const fs::path& folder, const Timing& timing,
                                              const CaseResult& result, const GpuInfo& card) {
  const double row_ns = card_ns(timing);
  const std::vector<ChosenKernel> kernels = kernels_of_row(folder, row_ns, card);
  const double copy_ns = result.gpu_copy_ns.value().median;
  Explanation row;
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    std::optional<Profile> profile = read_profile(folder, kernels, i);
    if (!profile) continue;
    const double share = kernels[i].time_ns / row_ns;
    profile->card = card;
    profile->copy_ns =
        profile->knows_its_bytes() ? copy_ns * profile->touched_bytes() / result.work.bytes : copy_ns * share;
    if (const auto peak = timing.ceiling.peak_flop_per_s)
      profile->arithmetic_ns = share * result.work.flops / *peak * 1e9;
    add_to(row, explanation_of(*profile), kernels[i].total_ns / kernels[i].time_ns,
           kernels.size() > 1 ? profile->name : "");
  }
  if (!row.causes) return std::nullopt;
  std::erase_if(*row.causes, [&](const Cause& cause) { return cause.cost_ns < 0.1 * row_ns; });
  std::ranges::stable_sort(*row.causes, std::greater(), &Cause::cost_ns);
  return row;
}

void call_for_counting(const Variant& variant, const LoadedCase& loaded, CardSide& card,
                       const fs::path& folder, const std::function<void()>& plan) {
  const auto tell = [&](const char* function, const char* path) {
    reinterpret_cast<void (*)(const char*)>(dlsym(RTLD_DEFAULT, function))(path);
  };
  const LaidOutCase laid_out(loaded, variant.buffer_layout);
  const Prepared prepared = laid_out.loaded().prepare(variant.set_up, card.target(variant.block));
  Arena arena(card, laid_out.loaded(), prepared.scratch_bytes, CacheState::warm, Guards::narrow);
  card.call_once(prepared.call, arena.reset_first_set(prepared.target));  // It may compile or tune itself.

  Call call = arena.reset_first_set(prepared.target);
  tell("photofinish_list_launches", (folder / launches_file).c_str());
  card.call_once(prepared.call, call);
  tell("photofinish_list_launches", nullptr);
  plan();
  call = arena.reset_first_set(prepared.target);
  tell("photofinish_follow_plan", folder.c_str());
  card.call_once(prepared.call, call);
}

}  // namespace

void explain_rows(CaseResult& result, const PlannedCase& planned, std::size_t case_number, bool ours_too,
                  const std::function<CountingResult(const std::string& rows)>& count, OpenMachine& machine,
                  Observer& observer) {
  std::vector<std::size_t> rows;
  for (std::size_t i = 0; i < result.variants.size(); ++i) {
    const Variant& variant = planned.variants[i];
    if (variant.on_gpu && result.variants[i].timing && !variant.old && !variant.library &&
        (variant.users_code || ours_too))
      rows.push_back(i);
  }
  if (!rows.empty()) observer.progress(planned.declared.title() + ": counting the accesses");
  // A row that takes the process down costs only its own counts: the next process goes on after it.
  while (!rows.empty()) {
    std::string text = std::to_string(case_number);
    for (const std::size_t row : rows)
      text += fmt::format("\n{} {}", row, card_ns(result.variants[row].timing.value()));
    const CountingResult counting = count(text);
    for (const std::size_t row : rows) {
      VariantResult& variant = result.variants[row];
      variant.explanation =
          explanation_of_row(folder_of_row(counting.folder, row), variant.timing.value(), result,
                             machine.description().gpu.value())
              .value_or(not_counted("Its accesses were not counted: " + counting.failure + "."));
    }
    const auto was_begun = [&](std::size_t row) { return fs::exists(folder_of_row(counting.folder, row)); };
    if (std::erase_if(rows, was_begun) == 0) break;
  }
}

void call_rows_for_counting(const fs::path& folder, std::span<const PlannedCase> plan, OpenMachine& machine) {
  if (machine.sides().gpu == nullptr) throw UsageError(machine.sides().no_gpu_reason);
  std::ifstream rows(folder / rows_file);
  std::size_t number = 0;
  rows >> number;
  const PlannedCase& planned = plan[number];
  LoadedCase loaded(planned.declared);
  BufferValues unchecked;  // The race has checked these rows, so zeros can stand in for the answer.
  for (const BufferSpec& buffer : planned.declared.buffers)
    unchecked.emplace_back(buffer.is_written() ? buffer.bytes() : 0);
  loaded.set_answer(std::move(unchecked), 0);
  for (double row_ns = 0; rows >> number >> row_ns;) {
    const fs::path own = folder_of_row(folder, number);
    fs::create_directory(own);
    call_for_counting(planned.variants.at(number), loaded, *machine.sides().gpu, own, [&] {
      write_plan(own, kernels_of_row(own, row_ns, machine.description().gpu.value()), 2 * row_budget_ns,
                 false);
    });
  }
}

}  // namespace photofinish::explain
