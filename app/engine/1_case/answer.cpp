#include "app/engine/1_case/answer.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <algorithm>

#include "app/engine/variant_run.hpp"
#include "app/support/interrupt.hpp"

namespace photofinish {
namespace {

void fill_with_ones(const BufferSpec& /*buffer*/, ConstBytes /*right*/, Bytes output) {
  fill_bytes(output, std::byte{0xff});
}

void fill_with_zeros(const BufferSpec& /*buffer*/, ConstBytes /*right*/, Bytes output) {
  fill_bytes(output, std::byte{0});
}

/// A custom judge may accept a partly written output.
bool is_compared(const BufferSpec& buffer) { return buffer.is_written() && !buffer.judge; }

std::string place_in(const DeclaredCase& declared, const BufferSpec& buffer, std::int64_t index) {
  return place_of(buffer, index) + (declared.has_one_output() ? "" : fmt::format(" of '{}'", buffer.name));
}

/// A floating-point value that was not written is still NaN.
void require_no_nan(const DeclaredCase& declared, const BufferSpec& buffer, ConstBytes output) {
  with_element_type(buffer.element, [&]<class T>(T) {
    const auto values = view_as<const T>(output);
    const auto found =
        std::ranges::find_if(values, [](T value) { return std::isnan(static_cast<double>(value)); });
    if (found == values.end()) return;
    throw WrongAnswer(
        fmt::format("{} it gives NaN; it must write every output, and an output does not start at zero",
                    place_in(declared, buffer, found - values.begin())));
  });
}

/// Integers have no NaN, so an unwritten one shows only in a second call, over a different fill.
void require_same(const DeclaredCase& declared, const BufferSpec& buffer, ConstBytes first,
                  ConstBytes second) {
  const auto byte = std::ranges::mismatch(first, second).in1 - first.begin();
  if (byte == std::ssize(first)) return;
  throw WrongAnswer(
      fmt::format("{} it differs between calls; it must write every output, and its threads must not race",
                  place_in(declared, buffer, byte / (std::ssize(first) / BufferShape(buffer).values()))));
}

void run_reference(LoadedCase& loaded, Side& cpu, Deadline deadline, Observer& observer, bool twice) {
  const DeclaredCase& declared = loaded.declared;
  const DeadlineScope watched(observer, deadline);
  const Prepared reference = loaded.prepare(declared.answer, {});
  Arena arena(cpu, loaded, reference.scratch_bytes, CacheState::warm,
              declared.users_code ? Guards::wide : Guards::narrow);
  double call_ns = 0;
  const auto outputs_from = [&](OutputFill fill) {
    throw_if_interrupted();
    if (declared.users_code) observer.set_deadline(deadline);
    call_ns = cpu.call_once(reference.call, arena.reset_first_set({}, fill));
    Outcome outcome = arena.outcome(reference);
    if (!outcome.stray_write.empty()) throw WrongAnswer("it " + outcome.stray_write);
    return std::move(outcome.outputs);
  };

  BufferValues outputs = outputs_from(fill_with_ones);
  BufferValues again;
  for (std::size_t i = 0; declared.users_code && i < outputs.size(); ++i) {
    const BufferSpec& buffer = declared.buffers[i];
    if (!is_compared(buffer)) continue;
    if (is_floating(buffer.element)) {
      require_no_nan(declared, buffer, outputs[i]);
    } else if (twice && !buffer.is_read()) {
      if (again.empty()) again = outputs_from(fill_with_zeros);
      require_same(declared, buffer, outputs[i], again[i]);
    }
  }
  loaded.set_answer(std::move(outputs), call_ns);
}

bool passes_unwritten(const LoadedCase& loaded, std::size_t index) {
  const BufferSpec& buffer = loaded.declared.buffers[index];
  std::vector<std::byte> poisoned(buffer.is_read() ? 0 : buffer.bytes());
  if (!buffer.is_read()) poison(buffer, loaded.right(index), poisoned);
  try {
    static_cast<void>(loaded.judge(index, buffer.is_read() ? loaded.input(index) : poisoned, std::nullopt));
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

/// Otherwise a variant that does nothing would get a time.
void require_checks_can_fail(const LoadedCase& loaded) {
  bool any_can_fail = false;
  for (std::size_t i = 0; i < loaded.declared.buffers.size(); ++i) {
    const BufferSpec& buffer = loaded.declared.buffers[i];
    if (!buffer.is_written()) continue;
    const bool passes = passes_unwritten(loaded, i);
    if (passes && !buffer.is_read()) {
      throw UsageError(fmt::format(
          "{}: '{}' passes its check without being written; tighten its tolerance or its judge{}",
          loaded.declared.title(), buffer.name, is_floating(buffer.element) ? ", and let NaN fail" : ""));
    }
    any_can_fail = any_can_fail || !passes;
  }
  // A few values may well be right as they are: one key is always sorted.
  constexpr double few_bytes = 64;
  if (!any_can_fail && loaded.declared.output_bytes() > few_bytes) {
    throw UsageError(
        fmt::format("{}: its input passes the check as it is, so doing nothing would win; fill it with other "
                    "values, or tighten the check",
                    loaded.declared.title()));
  }
}

Deadline deadline_for(const DeclaredCase& declared, const Stopping& stopping) {
  return {declared.users_code ? std::max(long_deadline_s, stopping.budget_ns.value_or(0) / 1e9) : 0};
}

void set_answer(LoadedCase& loaded, Side& cpu, Deadline deadline, Observer& observer, bool twice) {
  const DeclaredCase& declared = loaded.declared;
  const int threads = omp_get_max_threads();  // The reference may set its own.
  try {
    if (declared.answer) run_reference(loaded, cpu, deadline, observer, twice);
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    throw UsageError(fmt::format("{}: the reference gives no answer: {}", declared.title(), error.what()));
  }
  omp_set_num_threads(threads);
}

}  // namespace

void compute_answer_again(LoadedCase& loaded, Side& cpu, const Stopping& stopping, Observer& observer) {
  set_answer(loaded, cpu, deadline_for(loaded.declared, stopping), observer, false);
}

void compute_answer(LoadedCase& loaded, Side& cpu, const Stopping& stopping, Observer& observer) {
  const DeclaredCase& declared = loaded.declared;
  const Deadline deadline = deadline_for(declared, stopping);
  set_answer(loaded, cpu, deadline, observer, true);
  if (!declared.users_code) return;
  observer.progress(declared.title() + ": trying the judge on wrong values");
  const DeadlineScope watched(observer, deadline);
  require_checks_can_fail(loaded);
}

}  // namespace photofinish
