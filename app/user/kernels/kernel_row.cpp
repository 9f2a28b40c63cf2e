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

std::vector<std::string> notes_on(const Holding& holding, const Finding& finding) {
  std::vector<std::string> notes;
  if (const std::string where = where_right(finding); !where.empty()) notes.push_back("it is only " + where);
  if (holding.input != Pixel::u8 || holding.output != Pixel::u8)
    notes.emplace_back(
        "it holds pixels in more bytes than the other rows, and transfers those; converting them is not "
        "timed");
  if (holding.transposed) notes.emplace_back("transposing its input is not timed");
  if (holding.values_per_sum > 0) {
    notes.emplace_back("it leaves partial sums, and the last step, adding those up, is not timed");
  } else if (holding.start == Start::zero) {
    notes.emplace_back("its output is cleared before each call, and that is not timed");
  }
  if (holding.start == Start::last_input) notes.emplace_back("it works in place");
  if (holding.uses_up_input) notes.emplace_back("it overwrites its input, and restoring that is not timed");
  return notes;
}

void add_what_is_known(Variant& row, const Callee& callee, const Finding& finding) {
  if (finding.none_is_right)
    row.known.before =
        "no way to call it that was tried is right, so see whether it needs a --call. The closest: ";
  if (const std::string where = where_right(finding); !where.empty()) row.known.after = ". It is " + where;
  if (finding.other_border && !callee.source.ignore_border)
    row.known.after +=
        ". On a small case it was right but for its border; if it has a rule of its own there, give "
        "--ignore-border";
  if (finding.levels_off > 0) {
    row.known.after += fmt::format(
        ". On a small case it was within {:g} levels; if it has a formula of its own, allow for that with "
        "--tolerance",
        finding.levels_off);
  }
}

}  // namespace

std::string misfit_of(const Callee& callee, const Finding& finding, const DeclaredCase& declared) {
  const int sizes = callee.sizes_given(finding.reading, Scope(declared));
  if (sizes == 1 && declared.size.size() == 3 && !is_square(declared.size) &&
      (finding.only_square || !finding.right_at))
    return "it takes one size, so it is for square ones only";
  if (!finding.right_at) return "";
  const auto& params = finding.right_at->params;
  const bool misfit = (!params.empty() && !callee.is_given(params.begin()->first, finding.reading)) ||
                      (sizes == 0 && finding.only_there && finding.right_at->size != declared.size) ||
                      (sizes <= 1 && finding.only_square && !is_square(declared.size));
  return misfit ? "it is only " + where_right(finding) : "";
}

Variant empty_row(const KernelSource& source) {
  Variant row{{.name = source.variant(), .on_gpu = true, .block = source.block}};
  row.kernel = KernelInfo{.file = source.path.filename(), .path = source.path};
  if (source.tuned.empty()) return row;
  std::vector<std::string> flags;
  for (const auto& [macro, value] : source.tuned)
    flags.push_back(fmt::format("--define {}={}", macro, value));
  if (source.block) flags.push_back(fmt::format("--block {}x{}", source.block->x, source.block->y));
  row.kernel->tuning = Tuning{source.kernel, fmt::format("{}", fmt::join(flags, " "))};
  return row;
}

Variant kernel_row(const Callee& callee, const Finding& finding, const DeclaredCase& declared) {
  const KernelSource& source = callee.source;
  const Reading& reading = finding.reading;
  const Scope scope(declared);
  Variant row = empty_row(source);
  KernelInfo& info = row.kernel.value();
  const KernelInfo& resources = callee.kernel.resources;
  info = {info.file,
          resources.entry,
          resources.registers,
          resources.spill_bytes,
          resources.shared_bytes,
          info.path,
          as_options(callee, reading, scope),
          info.tuning};

  const Tokens statement = tokens_of(source.call.value_or("grid stream"));
  if (!row.block && (mentions(statement, "grid") || mentions(statement, "block")))
    row.block = reading.cover.block;
  // Work in the default stream cannot be captured, and many launchers end the process when they hear so.
  if (!mentions(statement, "stream")) row.capture = Capture::forbidden;
  if (const std::string misfit = misfit_of(callee, finding, declared); !misfit.empty()) {
    row.set_up = [misfit](Setup&) -> detail::Function { throw Unavailable(misfit); };
    return row;
  }

  const Layout output(declared.buffers[declared.first_output()]);
  if (mentions(statement, "grid") && scope.product(reading.cover.across) == output.width &&
      scope.product(reading.cover.down) == output.height)
    row.tile = reading.cover.tile;
  row.users_code = true;
  row.holding = reading.arguments.holding;
  add_what_is_known(row, callee, finding);
  // One that is told no size has it built in, or takes it from the grid.
  row.known.excused = finding.right_at && !finding.only_there && !finding.other_border &&
                      callee.sizes_given(reading, scope) == 0;
  row.set_up = [notes = notes_on(row.holding, finding),
                set_up = set_up_of(launch_of(callee, reading, scope), declared, source.tolerance,
                                   source.ignore_border ? declared.reach : 0)](Setup& setup) {
    for (const std::string& note : notes) setup.note(note);
    return set_up(setup);
  };
  return row;
}

}  // namespace photofinish::user
