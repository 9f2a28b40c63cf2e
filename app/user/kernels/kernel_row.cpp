#include "app/user/kernels/kernel_row.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace photofinish::user {
namespace {

bool is_square(const Size& size) { return std::ranges::min(size) == std::ranges::max(size); }

/// Such as "--channels 3"; empty unless it was right only with that.
std::string other_parameter(const Finding& finding) {
  if (!finding.right_at || finding.right_at->params.empty()) return "";
  const auto& [name, value] = *finding.right_at->params.begin();
  return fmt::format("--{} {}", name, value);
}

/// Such as "right when 4 divides K"; empty for a kernel that is right at any size.
std::string where_right(const Finding& finding) {
  if (!finding.right_at) return "";
  if (const std::string option = other_parameter(finding); !option.empty()) return "right with " + option;
  if (finding.only_there) return fmt::format("right at --size {}", fmt::join(finding.right_at->size, "x"));
  const std::string when = finding.only_when.empty() ? "" : " when " + finding.only_when;
  if (finding.only_square) return "right on square sizes" + when;
  return when.empty() ? "" : "right" + when;
}

/// A kernel must match the user's own reference at the border too.
bool may_keep_its_border(const Finding& finding, const DeclaredCase& declared) {
  return !declared.users_code && (finding.border == Border::own_rule || finding.border == Border::unwritten);
}

/// The kernel's limits, a few words each.
std::vector<std::string> limits_of(const Callee& callee, const Finding& finding,
                                   const DeclaredCase& declared) {
  std::vector<std::string> limits;
  if (finding.only_square) limits.emplace_back("squares only");
  if (finding.only_there) limits.emplace_back("one size only");
  if (!finding.only_when.empty()) limits.push_back("only when " + finding.only_when);
  if (may_keep_its_border(finding, declared)) {
    limits.emplace_back(finding.border == Border::unwritten ? "no border" : "its own border");
  } else if (callee.source.ignore_border && finding.border != Border::as_ours) {
    limits.emplace_back("border not checked");
  }
  const BufferLayout& buffer_layout = finding.candidate.arguments.buffer_layout;
  if (buffer_layout.numbers != Numbers::as_declared)
    limits.emplace_back(buffer_layout.numbers == Numbers::i32 ? "ints" : "doubles");
  if (buffer_layout.transposed) limits.emplace_back("transposed input");
  if (buffer_layout.uses_up_input) limits.emplace_back("overwrites its input");
  return limits;
}

LaunchSource launch_source(const Callee& callee, const Finding& finding) {
  if (callee.source.call || callee.source.block) return LaunchSource::options;
  return finding.has_own_block ? callee.own.value().source : LaunchSource::ours;
}

/// Empty if the options give the launch.
std::string whose_launch(const Callee& callee, const Finding& finding) {
  const LaunchSource source = launch_source(callee, finding);
  if (source == LaunchSource::options) return "";
  if (source == LaunchSource::ours && callee.own)
    return fmt::format("the launch is ours, since its own block of {}x{} was right at no size",
                       callee.own->block[0], callee.own->block[1]);
  if (source == LaunchSource::ours)
    return "the launch is ours, since " +
           (callee.why_not_own.empty() ? "its file has none" : callee.why_not_own);
  const char* whose = source == LaunchSource::main ? "its main()" : "its launch line";
  return finding.has_own_grid
             ? fmt::format("the launch is that of {}", whose)
             : fmt::format("the block is that of {}, in the smallest grid that covers this size", whose);
}

std::vector<std::string> notes_on(const Callee& callee, const Finding& finding,
                                  const DeclaredCase& declared) {
  const Arguments& arguments = finding.candidate.arguments;
  const BufferLayout& buffer_layout = arguments.buffer_layout;
  const std::string where = where_right(finding);
  const std::initializer_list<std::pair<bool, std::string>> all{
      {true, whose_launch(callee, finding)},
      {!where.empty(), "it is only " + where},
      {may_keep_its_border(finding, declared), finding.border == Border::unwritten
                                                   ? "it leaves its border unwritten"
                                                   : "it has a border rule of its own"},
      {buffer_layout.input != Pixel::u8 || buffer_layout.output != Pixel::u8,
       "it holds pixels in more bytes than the other rows, and transfers those; converting them is not "
       "timed"},
      {buffer_layout.numbers == Numbers::i32,
       "it works on ints, so its inputs are whole numbers from -8 to 8"},
      {buffer_layout.numbers == Numbers::f64,
       "it works on doubles, which are twice the bytes of the other rows' floats"},
      {!arguments.weights.empty(), "its __constant__ array is filled once, with " + arguments.weights},
      {buffer_layout.transposed, "transposing its input is not timed"},
      {arguments.partial_sums, "it leaves partial sums, and a kernel of ours adds those up, within its time"},
      {arguments.clears_output, "its output is cleared before each call, within its time"},
      {buffer_layout.start == Start::last_input, "it works in place"},
      {buffer_layout.uses_up_input, "it overwrites its input, and restoring that is not timed"}};
  std::vector<std::string> notes;
  for (const auto& [holds, note] : all) {
    if (holds && !note.empty()) notes.push_back(note);
  }
  return notes;
}

void add_what_is_known(Variant& row, const Callee& callee, const Finding& finding, const CallScope& scope) {
  if (!finding.other_job.empty()) {
    row.trial_hints.before =
        fmt::format("it does another job; race it with: run {}. For this one, ", finding.other_job);
  } else if (!finding.call_is_known) {
    row.trial_hints.before = fmt::format(
        "no call that was tried gives the right answer; say how to call it, starting from {}. With that, ",
        row.kernel.value().call.value());
  }
  if (!row.trial_hints.before.empty()) row.trial_hints.if_wrong = Status::failed;
  // A kernel given no size hard-codes it or reads it from the grid; a single block covers only one size.
  const PtxTraits& traits = callee.kernel.traits;
  const bool has_one_size = finding.only_there && !traits.block_x && !traits.block_y;
  if (finding.right_at && finding.border != Border::garbage &&
      (has_one_size || (!finding.only_there && callee.sizes_given(finding.candidate, scope) == 0)) &&
      finding.right_at->size != scope.declared.size)
    row.trial_hints.if_wrong = Status::skipped;

  if (const std::string where = where_right(finding); !where.empty())
    row.trial_hints.after = ". It is " + where;
  if (finding.border == Border::garbage && !callee.source.ignore_border) {
    row.trial_hints.after +=
        ". On a small case it was right but for its border, which follows no rule: look for a read outside "
        "the image";
  } else if (finding.border != Border::as_ours && scope.declared.users_code && !callee.source.ignore_border) {
    row.trial_hints.after +=
        ". On a small case it was right but for its border; if that is meant, give --ignore-border";
  }
  if (finding.levels_off > 0 && finding.other_job.empty()) {
    row.trial_hints.after += fmt::format(
        ". On a small case it was within {:g} levels; if it has a formula of its own, allow for that with "
        "--tolerance",
        finding.levels_off);
  }
}

}  // namespace

std::string misfit_of(const Callee& callee, const Finding& finding, const DeclaredCase& declared) {
  const int sizes = callee.sizes_given(finding.candidate, CallScope(declared));
  if (sizes == 1 && declared.size.size() == 3 && !is_square(declared.size) &&
      (finding.only_square || !finding.right_at))
    return "it takes one size, so it is for square ones only";
  if (!finding.right_at) return "";
  const auto& params = finding.right_at->params;
  const bool misfit = (!params.empty() && !callee.is_given(params.begin()->first, finding.candidate)) ||
                      (sizes == 0 && finding.only_there && finding.right_at->size != declared.size) ||
                      (sizes <= 1 && finding.only_square && !is_square(declared.size));
  return misfit ? "it is only " + where_right(finding) : "";
}

Variant empty_row(const KernelSource& source) {
  Variant row{{.name = source.variant(), .on_gpu = true, .block = source.block}};
  row.kernel = KernelInfo{.file = source.path.filename(), .path = source.path};
  row.old = source.old;
  if (source.old) row.kernel->path = row.kernel->file;
  if (source.tuned.empty()) return row;
  std::vector<std::string> flags;
  for (const auto& [macro, value] : source.tuned)
    flags.push_back(fmt::format("--define {}={}", macro, value));
  if (source.block) flags.push_back(fmt::format("--block {}x{}", source.block->x, source.block->y));
  row.kernel->tuning = Tuning{source.kernel, fmt::format("{}", fmt::join(flags, " "))};
  return row;
}

Variant kernel_row(const Callee& callee, const Finding& finding, const CompiledCall& statement,
                   const DeclaredCase& declared) {
  const KernelSource& source = callee.source;
  const CandidateCall& candidate = finding.candidate;
  const CallScope scope(declared);
  Variant row = empty_row(source);
  KernelInfo& info = row.kernel.value();
  const KernelInfo& resources = callee.kernel.resources;
  info.entry = resources.entry;
  info.registers = resources.registers;
  info.spill_bytes = resources.spill_bytes;
  info.shared_bytes = resources.shared_bytes;
  info.call = as_options(proposal_for(callee, candidate, scope));
  info.launch_from = launch_source(callee, finding);
  if (const auto limits = limits_of(callee, finding, declared); !limits.empty()) info.limits = limits;
  const Tokens words = tokens_of(source.call.value_or("grid stream"));
  if (!row.block && (mentions(words, "grid") || mentions(words, "block")))
    row.block = candidate.geometry.block;
  // A CUDA graph cannot capture the default stream, and many launchers exit on that error.
  if (!mentions(words, "stream")) row.capture = Capture::forbidden;
  if (const std::string misfit = misfit_of(callee, finding, declared); !misfit.empty()) {
    row.set_up = [misfit](Setup&) -> detail::Function { throw Unavailable(misfit); };
    return row;
  }

  const BufferShape output(declared.buffers[declared.first_output()]);
  if (mentions(words, "grid") && scope.product(candidate.geometry.across) == output.width &&
      scope.product(candidate.geometry.down) == output.height)
    row.tile = candidate.geometry.tile;
  row.users_code = true;
  row.buffer_layout = candidate.arguments.buffer_layout;
  add_what_is_known(row, callee, finding, scope);
  const bool checks_border = !source.ignore_border && !may_keep_its_border(finding, declared);
  row.set_up = [notes = notes_on(callee, finding, declared),
                set_up = set_up_of(compiled_launch(callee, candidate, statement, scope), declared,
                                   source.tolerance, checks_border ? 0 : declared.reach)](Setup& setup) {
    for (const std::string& note : notes) setup.note(note);
    return set_up(setup);
  };
  return row;
}

}  // namespace photofinish::user
