#include "app/engine/3_checks/no_inputs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/engine/1_case/answer.hpp"
#include "app/engine/3_checks/diagnosis.hpp"
#include "app/machine/host.hpp"
#include "app/support/units.hpp"

namespace photofinish {
namespace {

struct NewSizeTimes {
  double once_ns = 0;  ///< One-time cost: declaring the case, the Setup, and the first call's excess.
  double call_ns = 0;
};

class SizeTrials {
 public:
  SizeTrials(const Variant& variant, const DeclaredCase& declared, Side& side, Observer& observer)
      : variant_(variant), declared_(declared), side_(side), observer_(observer) {}

  /// A small dimension may be an exponent, as in a search, so it moves by 1.
  [[nodiscard]] Size scaled(double factor) const {
    constexpr int largest_exponent = 64;
    Size size = declared_.size;
    for (int& side : size) {
      const bool by_one = side <= largest_exponent && factor >= 0.5;
      const double moved = by_one ? side + (factor > 1 ? 1 : -1) : side * factor;
      side = static_cast<int>(std::clamp(moved, 1.0, 2e9));
    }
    return size;
  }

  /// None if the workload, or the memory, does not allow that size. Throws WrongAnswer.
  [[nodiscard]] std::optional<NewSizeTimes> at(const Size& size) const {
    const DeadlineScope watched(observer_, {long_deadline_s});
    try {
      return first_calls(size);
    } catch (const UsageError&) {
      return std::nullopt;
    } catch (const Unavailable&) {
      return std::nullopt;
    }
  }

 private:
  /// A one-time cost cannot be timed again, so the turns of other programs are left out of it.
  [[nodiscard]] std::optional<NewSizeTimes> first_calls(const Size& size) const {
    const double start_ns = unhindered_ns();
    const DeclaredCase other = declared_.redeclared(size, {});
    const auto own = std::ranges::find(other.variants, variant_.name, &detail::VariantSpec::name);
    HostSide spare(0);
    const auto room = static_cast<double>(std::min(side_.available_bytes(), spare.available_bytes() / 6));
    if (own == other.variants.end() || other.too_large || other.buffer_bytes() > room / 2)
      return std::nullopt;
    LoadedCase loaded(other);
    const Prepared prepared = loaded.prepare(own->set_up, side_.target(variant_.block));
    const double prepared_ns = unhindered_ns() - start_ns;

    Arena arena(side_, loaded, prepared.scratch_bytes, CacheState::warm, Guards::wide);
    const Call call = arena.reset_first_set(prepared.target);
    const double called_ns = unhindered_ns();
    const double first_wall_ns = side_.call_once(prepared.call, call);
    const double first_ns = std::min(first_wall_ns, unhindered_ns() - called_ns);
    const double call_ns =
        std::min(side_.call_once(prepared.call, call), side_.call_once(prepared.call, call));
    // Last, as the variant may be the reference.
    compute_answer_again(loaded, spare, {}, observer_);
    if (objection_to(arena.outcome(prepared), loaded, prepared.tolerance))
      throw WrongAnswer(fmt::format("it is about as quick as a copy of its output, and wrong at size {}",
                                    other.params.size));
    return NewSizeTimes{prepared_ns + first_ns - call_ns, call_ns};
  }

  const Variant& variant_;
  const DeclaredCase& declared_;
  Side& side_;
  Observer& observer_;
};

/// Loading code or making a handle costs the same at any size. Precomputing the answer costs more at a larger
/// one.
void require_no_precomputed_answer(const SizeTrials& trials) {
  constexpr double noise_ns = 100e3;
  // The lesser of two, since an interrupted trial would excuse any one-time cost.
  const auto once_at = [&](double factor) {
    return trials.at(trials.scaled(factor)).value_or(NewSizeTimes{}).once_ns;
  };
  const double fixed_ns = std::min(once_at(1.0 / 8), once_at(1.0 / 16));
  std::optional<NewSizeTimes> suspect;
  for (const double factor : {2.0, 0.5}) {
    const std::optional<NewSizeTimes> next = trials.at(trials.scaled(factor));
    if (next && next->once_ns < 2 * (next->call_ns + fixed_ns) + noise_ns) return;
    if (next) suspect = next;
  }
  if (suspect) {
    throw WrongAnswer(fmt::format("at a new size it takes {} once, and then {} a call",
                                  format_time(suspect->once_ns), format_time(suspect->call_ns)));
  }
}

}  // namespace

std::optional<Variant::Ending> unearned_without_inputs(const Variant& variant, const VariantResult& row,
                                                       const CaseResult& result, const DeclaredCase& declared,
                                                       const Sides& sides, Observer& observer) {
  if (!variant.users_code || variant.old || !row.timing || declared.input_bytes() > 0) return std::nullopt;
  // A one-thread copy can be 32 times slower than all threads'.
  const double copy_like_ns =
      variant.on_gpu ? 4 * result.gpu_copy_ns.value().median : 32 * result.cpu_copy_ns.value().median;
  if (row.timing->time_ns.median > copy_like_ns) return std::nullopt;
  if (declared.size.empty()) {
    return Variant::Ending{
        Status::skipped,
        "it is about as quick as a copy of its output, and with no inputs and no size nothing "
        "shows that it works its answer out; take the size from c.size()"};
  }
  std::optional<Variant::Ending> ending;
  observer.blame(row.label());
  try {
    require_no_precomputed_answer({variant, declared, *sides.of(variant.side()), observer});
  } catch (const WrongAnswer& error) {
    ending = {Status::wrong, error.what() + std::string("; every call must work its answer out")};
  } catch (const std::runtime_error& error) {
    ending = {Status::failed, std::string("at another size: ") + error.what()};
  }
  observer.blame("");
  return ending;
}

}  // namespace photofinish
