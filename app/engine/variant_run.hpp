// A variant on its way through a race.
#pragma once

#include "app/engine/2_buffers/arena.hpp"
#include "app/engine/race.hpp"
#include "app/record/statistics.hpp"

namespace photofinish {

/// What all the variants of a race have in common.
struct RaceContext {
  const LoadedCase& loaded;
  const Conditions& conditions;
  Observer& observer;

  void show(const std::string& activity) const {
    observer.progress(loaded.declared.title() + ": " + activity);
  }
};

/// The samples of one timer.
struct Series {
  std::unique_ptr<Timer> timer;
  Demand demand;
  Quota quota;
  std::vector<Turn> turns;
  std::uint64_t calls = 0;
  std::vector<double> single_calls_ns;  ///< On the CPU, where the samples are means of several calls.

  [[nodiscard]] double typical_ns() const {
    return turns.empty() ? demand.call_ns : estimate_time(turns).median;
  }
};

struct VariantRun {
  const Variant& variant;
  const RaceContext& race;
  Side* side = nullptr;
  CardSide* card = nullptr;  ///< The same side, for a GPU variant.
  VariantResult result;      ///< Its status is ok while it is still racing.
  Arena* arena = nullptr;
  Prepared prepared;
  Accuracy accuracy;
  double startup_ns = 0;
  bool fell_back = false;
  std::optional<std::size_t> alternative;  ///< The one that was chosen.
  bool moves_data = false;                 ///< Whether a call's data has to cross to the card and back.
  std::optional<int> threads;              ///< Its OpenMP thread count, kept from affecting other variants.
  std::size_t output_hash = 0;             ///< Of what a user's variant first wrote.

  Series kernel;
  Series host;                          ///< A GPU variant's calls by the host's clock, not waited for.
  Series card_alone;                    ///< GPU time alone, if `kernel` includes host work.
  std::map<HostMemory, Series> routes;  ///< With upload and download, where data has to move.
  Series stream;
  std::optional<Paced> paced;
  std::optional<Streams> streams;

  [[nodiscard]] bool racing() const { return result.status == Status::ok; }

  /// With transfers from the case's own kind of host memory. Null if that has no timer.
  [[nodiscard]] const Series* end_to_end() const;
  /// The series with a timer.
  [[nodiscard]] std::vector<Series*> series();

  void retire(Status status, std::string reason);
  void skip(Skip why, std::string reason);
  void add_note(const std::string& text);

  /// Frees what its set-up made, while a crash there can still be blamed on this variant.
  void release();

  /// Runs `step` if still racing, and retires the variant if it throws.
  void attempt(const std::function<void()>& step);

  /// A deadline for a call of user code that should take `expected_ns`.
  [[nodiscard]] DeadlineScope deadline(double expected_ns = 0, bool capturing = false) const;

  /// One synchronous call, with a deadline. Returns nanoseconds.
  [[nodiscard]] double call_once(const Call& call) const;

  /// Returns the outcome of `make_call`, one synchronous call on the first set of `buffers`, which holds the
  /// inputs of `inputs`.
  [[nodiscard]] Outcome observe(Arena& buffers, const LoadedCase& inputs,
                                const std::function<void()>& make_call) const;

  /// Throws Unavailable if the user's code prints during `calls`.
  void forbid_printing(const std::function<void()>& calls) const;

  /// Runs a check. If the variant is wrong and has a fallback, that takes its place and is checked too.
  void check_with_fallback(const std::function<void()>& check);
};

std::size_t hash_of(const BufferValues& outputs);

/// For a user's set-up and reference, whose times cannot be estimated.
inline constexpr double long_deadline_s = 120;
/// For importing a Python file, and for its first call. Either may run a compiler.
inline constexpr double compiling_deadline_s = 600;

}  // namespace photofinish
