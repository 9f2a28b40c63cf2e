// A variant on its way through a race.
#pragma once

#include "app/engine/2_buffers/arena.hpp"
#include "app/engine/race.hpp"

namespace photofinish {

/// What all the variants of a race have in common.
struct RaceContext {
  const LoadedCase& loaded;
  const Conditions& conditions;
  Observer& observer;

  void show(const std::string& activity, double share_done = 0) const {
    observer.progress(loaded.declared.title() + ": " + activity, share_done);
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
};

struct VariantRun {
  const Variant& variant;
  const RaceContext& race;
  Side* side = nullptr;
  CardSide* card = nullptr;  ///< The same side, for a GPU variant.
  VariantResult result;      ///< Its status is ok for as long as it is in the race.
  Arena* arena = nullptr;
  Prepared prepared;
  Accuracy accuracy;
  double startup_ns = 0;
  bool fell_back = false;
  bool moves_data = false;      ///< Whether a call's data has to cross to the card and back.
  std::optional<int> threads;   ///< OpenMP's number as the variant left it, which is not to reach the others.
  std::size_t output_hash = 0;  ///< Of what a user's variant first wrote.

  Series kernel;
  Series host;                          ///< A GPU variant's calls by the host's clock, not waited for.
  Series card_alone;                    ///< Only where `kernel` has work on the host in it.
  std::map<HostMemory, Series> routes;  ///< With upload and download, where data has to move.
  Series stream;
  std::optional<Paced> paced;

  [[nodiscard]] bool racing() const { return result.status == Status::ok; }

  /// With transfers from the case's own kind of host memory. Null if that has no timer.
  [[nodiscard]] const Series* end_to_end() const;
  /// Those that have a timer.
  [[nodiscard]] std::vector<Series*> series();

  void retire(Status status, std::string reason);
  void skip(Skip why, std::string reason);
  void add_note(const std::string& text);

  /// Lets go of all that its set-up made, while a crash in that can still be laid at its door.
  void release();

  /// Takes a step if it is still in the race, and retires if the step throws.
  void attempt(const std::function<void()>& step);

  /// Goes round any call of a user's code, which is expected to take so long.
  [[nodiscard]] DeadlineScope watch(double expected_ns = 0, bool capturing = false) const;

  /// One call, watched and waited for. Returns its nanoseconds.
  [[nodiscard]] double call_once(const Call& call) const;

  /// Lets `make_call` make one call on the first set of `buffers` and wait for it, and returns what that
  /// left. `inputs` is the case whose inputs are there.
  [[nodiscard]] Outcome observe(Arena& buffers, const LoadedCase& inputs,
                                const std::function<void()>& make_call) const;

  /// Throws Unavailable if the user's code prints during `calls`.
  void forbid_printing(const std::function<void()>& calls) const;

  /// Runs a check. If the variant is wrong and has a fallback, that takes its place and is checked too.
  void check_with_fallback(const std::function<void()>& check);
};

/// Equal for equal outputs.
std::size_t hash_of(const BufferValues& outputs);

/// For a user's set-up, and a user's reference. Neither has anything to be compared with.
inline constexpr double long_deadline_s = 120;

}  // namespace photofinish
