#include "app/user/kernels/kernel_files.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/machine/host.hpp"
#include "app/record/params.hpp"
#include "app/support/in_parallel.hpp"
#include "app/user/confinement.hpp"
#include "app/user/kernels/batches.hpp"
#include "app/user/kernels/callee.hpp"
#include "app/user/kernels/kernel_row.hpp"
#include "app/user/kernels/probes.hpp"
#include "app/user/kernels/sanitizer.hpp"
#include "app/user/python/interpreter.hpp"
#include "app/user/python/python_kernel.hpp"

namespace photofinish::user {
namespace {

/// A source on its way to being a row.
struct Entry {
  KernelSource source;
  std::optional<Callee> callee;
  std::exception_ptr error;  ///< Why there is no callee, as a refusal of the run.
  std::string obstacle;      ///< The same for its row.
  Finding finding;
  CompiledCall statement;
  SanitizerReport sanitizer;
};

/// The cases that differ only in their size share all the work.
class SizesOfAKind {
 public:
  SizesOfAKind(const KernelRequest& request, std::vector<DeclaredCase*> cases, Observer& observer)
      : request_(request), cases_(std::move(cases)), observer_(observer) {
    for (const KernelSource& source : request.sources) {
      if (!is_python_file(source.path)) entries_.push_back({source});
    }
  }

  void build(Compiler& compiler) {
    // Sizes that all differ tell a kernel's sizes apart.
    const DeclaredCase& first = *cases_.front();
    const DeclaredCase round = first.users_code ? first : first.redeclared(round_size(first.size.size()), {});
    observer_.progress("compiling");
    in_parallel(
        entries_.size(), allowed_threads(),
        [&](std::size_t i) { build(compiler, entries_[i], CallScope(round)); },
        [&](std::size_t i) { show("compiling", i + 1); });
    for (const Entry& entry : entries_) {
      if (entry.error && !request_.keep_going && !has_built_sibling(entry))
        std::rethrow_exception(entry.error);
    }
    const auto built =
        std::ranges::find_if(entries_, [](const Entry& each) { return each.callee.has_value(); });
    for (DeclaredCase* declared : cases_) {
      if (declared->can_be_checked()) continue;
      if (built == entries_.end())
        throw UsageError(
            "no kernel was built, so there is no reference; choose a --block of at most 1024 threads, and a "
            "file that compiles");
      give_reference(compiler, built->callee.value(), *declared);
    }
  }

  void try_out(Compiler& compiler, OpenMachine& machine, const std::filesystem::path& folder) {
    TrialRunner runner(*cases_.front(), machine.sides(), observer_, scratch_in(folder));
    std::vector<Size> sizes(cases_.size());
    std::ranges::transform(cases_, sizes.begin(), &DeclaredCase::size);
    for (std::size_t i = 0; i < entries_.size(); ++i) {
      Entry& entry = entries_[i];
      if (!entry.callee) continue;
      show("trying " + entry.source.variant(), i);
      entry.finding = user::try_out(*entry.callee, runner, sizes);
      if (!entry.finding.right_at && runner.has_card())
        entry.finding.other_job = other_job_of(*entry.callee, machine, folder);
    }
    if (!runner.has_card()) return;
    in_parallel(
        entries_.size(), allowed_threads(), [&](std::size_t i) { build_call(compiler, entries_[i]); },
        [&](std::size_t i) { show("compiling the calls", i + 1); });
    if (request_.sanitize) sanitize_all(compiler, runner, machine.description().gpu.value().device);
  }

  /// Refuses a lone kernel that is meant for none of the cases.
  void require_a_case() const {
    for (const Entry& entry : entries_) {
      if (request_.keep_going || !entry.callee || !entry.source.tuned.empty()) continue;
      const auto misfit = [&](const DeclaredCase* declared) {
        return misfit_of(*entry.callee, entry.finding, *declared);
      };
      if (std::ranges::count(cases_, "", misfit) == 0)
        throw UsageError(
            fmt::format("{} does not fit this case: {}", entry.source.path.string(), misfit(cases_.front())));
    }
  }

  [[nodiscard]] std::vector<Variant> rows_for(const DeclaredCase& declared) const {
    std::vector<Variant> rows;
    for (const Entry& entry : entries_) {
      Variant& row =
          rows.emplace_back(entry.callee ? kernel_row(*entry.callee, entry.finding, entry.statement, declared)
                                         : empty_row(entry.source));
      if (!entry.callee && (!entry.error || has_built_sibling(entry))) {
        row.set_up = [why = entry.obstacle](Setup&) -> detail::Function { throw Unavailable(why); };
      } else if (!entry.obstacle.empty()) {
        row.ending = {Status::failed, entry.obstacle};
      } else if (!entry.sanitizer.ran) {
        row.ending = {Status::failed, entry.sanitizer.text};
      } else if (!entry.sanitizer.text.empty() && (entry.finding.call_is_known || entry.sanitizer.is_race)) {
        row.trial_hints = {};
        row.set_up = [why = entry.sanitizer.text](Setup&) -> detail::Function { throw WrongAnswer(why); };
      }
    }
    return rows;
  }

 private:
  void show(const std::string& activity, std::size_t done) const {
    observer_.progress(
        entries_.size() > 1 ? fmt::format("{} ({} of {} done)", activity, done, entries_.size()) : activity);
  }

  void build(Compiler& compiler, Entry& entry, const CallScope& round) const {
    const Block block = entry.source.block.value_or(Block{1, 1});
    if (const std::int64_t threads = std::int64_t{block.x} * block.y; threads > most_block_threads) {
      entry.obstacle = fmt::format("{} threads, the limit is {}", threads, most_block_threads);
      return;
    }
    try {
      require_source_text(entry.source.path);
    } catch (const UsageError& error) {
      entry.obstacle = error.what();
      entry.error = std::current_exception();
      return;
    }
    try {
      entry.callee = build_callee(compiler, entry.source, round, CallScope(*cases_.front()));
    } catch (const CompileError& error) {
      entry.obstacle = error.messages.empty() ? error.what() : "it does not compile: " + error.first_error();
      entry.error = std::current_exception();
    } catch (const NoKernel& error) {
      entry.obstacle = error.what();
      entry.error = std::make_exception_ptr(
          UsageError(fmt::format("{}: {}", entry.source.path.string(), error.what())));
    }
  }

  /// What races is the very statement that is printed.
  void build_call(Compiler& compiler, Entry& entry) const {
    if (!entry.callee || entry.source.call) return;
    const CallScope scope(*cases_.front());
    const KernelSource proposal = proposal_for(*entry.callee, entry.finding.candidate, scope);
    try {
      entry.statement = build_statement(compiler, *entry.callee, proposal, scope);
    } catch (const CompileError& error) {
      entry.obstacle = fmt::format("say how to call it, since {} does not compile: {}", as_options(proposal),
                                   error.first_error());
    }
  }

  /// Such as "box --window 3".
  [[nodiscard]] std::string other_job_of(const Callee& callee, OpenMachine& machine,
                                         const std::filesystem::path& folder) const {
    if (!request_.lookalike || callee.source.call) return "";
    const DeclaredCase& own = *cases_.front();
    Request alike{round_size(own.size.size())};
    for (const char* name : {"window", "channels"}) alike.params[name] = param_text(own.params, name);
    const DeclaredCase other = declare(*request_.lookalike, alike);
    if (candidate_calls(callee, CallScope(other)).empty()) return "";
    TrialRunner runner(other, machine.sides(), observer_, scratch_in(folder));
    const std::optional<Probe> right_at = user::try_out(callee, runner, {}).right_at;
    if (!right_at) return "";
    const Params& params = runner.declared(*right_at)->params;
    return fmt::format("{} --window {}{}", other.workload, param_text(params, "window"),
                       param_text(params, "channels") == "3" ? " --channels 3" : "");
  }

  /// One block or one value of a macro may not compile, as when its tile is too large. That is no fault of
  /// the file's.
  [[nodiscard]] bool has_built_sibling(const Entry& entry) const {
    return std::ranges::any_of(entries_, [&](const Entry& each) {
      return each.callee && each.source.kernel == entry.source.kernel;
    });
  }

  /// A kernel that is wrong for a race in shared memory is told the line too.
  void sanitize_all(Compiler& compiler, TrialRunner& runner, int device) {
    std::vector<std::pair<Entry*, const LoadedCase*>> jobs;
    for (Entry& entry : entries_) {
      const Finding& finding = entry.finding;
      const std::optional<Probe>& probe = finding.right_at ? finding.right_at : finding.closest_at;
      if (!probe || !entry.obstacle.empty() || runner.declared(*probe) == nullptr) continue;
      if (const LoadedCase* loaded = runner.loaded(*probe)) jobs.emplace_back(&entry, loaded);
    }
    constexpr int most_at_once = 4;  // Each has a context of its own on the card.
    in_parallel(
        jobs.size(), std::min(allowed_threads(), most_at_once),
        [&](std::size_t i) {
          const auto [entry, loaded] = jobs[i];
          const CandidateCall& candidate = entry->finding.candidate;
          entry->sanitizer =
              sanitize(compiler.errands(),
                       compiled_launch(entry->callee.value(), candidate, entry->statement,
                                       CallScope(loaded->declared)),
                       LaidOutCase(*loaded, candidate.arguments.buffer_layout).loaded(), device);
        },
        [&](std::size_t i) { show("sanitizing", i + 1); });
  }

  const KernelRequest& request_;
  std::vector<DeclaredCase*> cases_;
  Observer& observer_;
  std::vector<Entry> entries_;
};

std::vector<std::vector<Variant>> cuda_rows(const KernelRequest& request, std::vector<DeclaredCase>& cases,
                                            Compiler& compiler, OpenMachine& machine, Observer& observer,
                                            const std::filesystem::path& folder) {
  std::vector<std::vector<Variant>> rows(cases.size());
  for (std::size_t first = 0; first < cases.size(); ++first) {
    if (!rows[first].empty()) continue;
    std::vector<DeclaredCase*> alike;
    for (DeclaredCase& each : cases) {
      if (each.params.values == cases[first].params.values) alike.push_back(&each);
    }
    SizesOfAKind kind(request, alike, observer);
    kind.build(compiler);
    kind.try_out(compiler, machine, folder);
    if (alike.size() == cases.size()) kind.require_a_case();
    for (const DeclaredCase* each : alike) rows[each - cases.data()] = kind.rows_for(*each);
  }
  return rows;
}

}  // namespace

std::vector<std::vector<Variant>> kernel_rows(const KernelRequest& request, std::vector<DeclaredCase>& cases,
                                              Compiler& compiler, OpenMachine& machine, Observer& observer,
                                              const std::filesystem::path& folder) {
  std::vector<std::vector<Variant>> rows(cases.size());
  if (request.sources.empty()) return rows;
  machine.open_gpu();
  forbid_connections();
  if (request.sanitize && machine.sides().gpu != nullptr) require_sanitizer();
  const bool has_cuda_files = !std::ranges::all_of(request.sources, is_python_file, &KernelSource::path);
  if (has_cuda_files) {
    std::vector<DeclaredCase> frames(cases.size());
    std::ranges::transform(cases, frames.begin(), one_frame_of);
    rows = cuda_rows(request, frames, compiler, machine, observer, folder);
    for (std::size_t i = 0; i < cases.size(); ++i) extend_to_the_batch(frames[i], cases[i], rows[i]);
  }
  for (std::size_t i = 0; i < cases.size(); ++i) {
    for (const KernelSource& source : request.sources) {
      if (is_python_file(source.path))
        rows[i].push_back(python_row(source, request.defines, cases[i], request.keep_going, observer));
    }
  }
  return rows;
}

}  // namespace photofinish::user
