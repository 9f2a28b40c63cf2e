// A variant on its way through a race.
#pragma once

#include <exception>

#include "app/measure/arena.hpp"
#include "app/measure/schedule.hpp"
#include "app/support/errors.hpp"

namespace photofinish {

/// The samples of one timer.
struct Series {
  std::unique_ptr<Timer> timer;
  Demand demand;
  Quota quota;
  std::vector<Turn> turns;
  std::uint64_t calls = 0;
};

struct Entrant {
  const Variant* variant = nullptr;
  Arena* arena = nullptr;
  VariantResult result;  ///< Its status is ok for as long as it is in the race.
  Runner runner;
  Accuracy accuracy;
  double startup_ns = 0;
  Series kernel;
  Series end_to_end;  ///< These three have a timer only where data has to move.
  Series other_memory;
  Series stream;

  [[nodiscard]] bool racing() const { return result.status == Status::ok; }

  [[nodiscard]] std::vector<Series*> series() {
    std::vector<Series*> timed;
    for (Series* each : {&kernel, &end_to_end, &other_memory, &stream}) {
      if (each->timer) timed.push_back(each);
    }
    return timed;
  }

  void retire(Status status, std::string reason) {
    result.status = status;
    result.reason = std::move(reason);
  }

  /// Takes a step if it is still in the race, and retires if the step throws.
  template <class Step>
  void attempt(const Step& step) {
    if (!racing()) return;
    try {
      step();
    } catch (const UsageError&) {
      throw;
    } catch (const Unavailable& error) {
      retire(Status::skipped, error.what());
    } catch (const WrongAnswer& error) {
      retire(Status::wrong, error.what());
    } catch (const std::exception& error) {
      retire(Status::failed, error.what());
    }
  }
};

}  // namespace photofinish
