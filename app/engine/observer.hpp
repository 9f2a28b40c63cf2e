// Receives the engine's progress: a progress bar, or the supervisor that outlives a crash.
#pragma once

#include <string>
#include <string_view>

namespace photofinish {

/// How long some of a user's code may take before it counts as hung.
struct Deadline {
  double seconds = 0;      ///< 0 is none.
  bool capturing = false;  ///< In CUDA graph capture, which some code does not survive.
};

class Observer {
 public:
  virtual ~Observer() = default;

  virtual void progress(std::string_view /*activity*/) {}
  /// How much longer the case will take, as far as is known.
  virtual void expect(double /*time_left_ns*/) {}

  /// Attributes any crash from now on to this variant; if empty, to none.
  virtual void blame(const std::string& /*label*/) {}
  virtual void set_deadline(Deadline /*deadline*/) {}

  /// The blamed variant faulted on the GPU, so this process can use CUDA no more.
  virtual void card_lost(const std::string& /*reason*/) {}

  /// Whether anything has been written to standard output or standard error since the last call.
  virtual bool printed() { return false; }

 private:
  friend class DeadlineScope;
  Deadline deadline_;
};

/// Sets a deadline for this scope. On exit, the outer deadline restarts.
class DeadlineScope {
 public:
  DeadlineScope(Observer& observer, Deadline deadline) : observer_(observer), outer_(observer.deadline_) {
    if (deadline.seconds > 0) observer.set_deadline(observer.deadline_ = deadline);
  }
  DeadlineScope(const DeadlineScope&) = delete;
  DeadlineScope& operator=(const DeadlineScope&) = delete;
  ~DeadlineScope() {
    if (observer_.deadline_.seconds > 0) observer_.set_deadline(observer_.deadline_ = outer_);
  }

 private:
  Observer& observer_;
  Deadline outer_;
};

}  // namespace photofinish
