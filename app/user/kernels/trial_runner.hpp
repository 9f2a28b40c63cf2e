// Where a user's kernel is tried on small cases.
//
// A wrong guess can fault, crash or hang, and take the process with it. So every attempt is written in a
// journal. The process that takes over makes the same attempts again, and finds their outcomes there.
#pragma once

#include <fstream>
#include <functional>

#include "app/engine/observer.hpp"
#include "app/machine/sides.hpp"
#include "app/user/kernels/kernel_launch.hpp"

namespace photofinish::user {

/// A small test case: the user's case at another size, perhaps with other parameters.
struct Probe {
  Size size;
  std::map<std::string, std::string> params;

  auto operator<=>(const Probe&) const = default;
};

/// More agreement than a wrongly guessed call gets by chance.
inline constexpr double partly_right = 0.1;

struct Attempt {
  enum class Outcome : std::uint8_t {
    right,
    wrong,
    faulted,  ///< On the card.
    lost,     ///< It crashed, hung or printed, and would again.
  };

  Outcome outcome = Outcome::lost;
  double closeness = 0;      ///< Roughly the share of its output that is right.
  double largest_error = 0;  ///< In an image's levels.
  double agreement = 0;      ///< The share of its output that is right, but for rounding.
  bool varies = false;       ///< Wrong, and different in a second call.
  double took_ns = 0;        ///< By the call alone.

  [[nodiscard]] bool is_right() const { return outcome == Outcome::right; }
};

/// What a kernel leaves where its window overlaps the edge of the image.
enum class Border : std::uint8_t {
  as_ours,
  own_rule,
  unwritten,
  garbage,  ///< It depends on memory outside the image, or varies along a flat image's edge.
};

class TrialRunner {
 public:
  /// Probes are made from `model`, which must outlive it. `folder` is the run's.
  TrialRunner(const DeclaredCase& model, Sides sides, Observer& observer,
              const std::filesystem::path& folder);

  [[nodiscard]] const DeclaredCase& model() const { return model_; }
  [[nodiscard]] bool has_card() const { return sides_.gpu != nullptr; }

  /// Null if the workload has no such case, or that is too large for a quick trial.
  const DeclaredCase* declared(const Probe& probe);
  /// For a probe that can be declared. Null if its reference gives no answer.
  const LoadedCase* loaded(const Probe& probe);

  Attempt attempt(const Callee& callee, const CandidateCall& candidate, const Probe& probe,
                  bool ignore_border);

  /// For a call that is right on that probe, but for its border.
  Border border_of(const Callee& callee, const CandidateCall& candidate, const Probe& probe);

 private:
  struct ProbeCase {
    std::optional<DeclaredCase> declared;
    std::optional<LoadedCase> loaded;
    bool has_answer = true;
  };

  Attempt make_attempt(const detail::SetUp& set_up, const LoadedCase& given,
                       const BufferLayout& buffer_layout);
  Attempt journalled(const std::string& what, const std::function<Attempt()>& try_it);
  void write_down(const std::string& key, const Attempt& attempt);

  const DeclaredCase& model_;
  Sides sides_;
  Observer& observer_;
  std::map<Probe, ProbeCase> probes_;
  std::map<std::string, Attempt> attempts_;
  std::ofstream journal_;
};

}  // namespace photofinish::user
