// A case with its inputs made, and its right answer once that is computed. All is in host memory.
#pragma once

#include "app/engine/1_case/declared_case.hpp"
#include "app/engine/3_checks/value_check.hpp"

namespace photofinish {

/// Each buffer's bytes; empty for a buffer of another role.
using BufferValues = std::vector<std::vector<std::byte>>;

class LoadedCase {
 public:
  /// `declared` must outlive this.
  explicit LoadedCase(const DeclaredCase& declared_case);

  LoadedCase(const DeclaredCase& declared_case, BufferValues inputs);

  /// Converts a variant's output back to the declared layout.
  using Restate = std::function<std::vector<std::byte>(std::size_t buffer, ConstBytes found)>;
  /// `original` in other buffers, for a LaidOutCase. Set-up and checks use `original`.
  LoadedCase(const DeclaredCase& declared_case, BufferValues inputs, const LoadedCase& original,
             Restate restate);
  LoadedCase(const LoadedCase&) = delete;
  LoadedCase& operator=(const LoadedCase&) = delete;

  void set_answer(BufferValues outputs, double took_ns);

  [[nodiscard]] ConstBytes input(std::size_t buffer) const { return inputs_[buffer]; }
  /// Empty where there is no right answer, but only a judge.
  [[nodiscard]] ConstBytes right(std::size_t buffer) const { return right_[buffer]; }
  [[nodiscard]] double answer_ns() const { return answer_ns_; }

  [[nodiscard]] const LoadedCase& original() const { return original_; }
  /// Whether the workload declares it an output.
  [[nodiscard]] bool is_result(std::size_t buffer) const;
  [[nodiscard]] std::vector<std::byte> as_declared(std::size_t buffer, ConstBytes found) const;

  /// Runs a variant's set-up.
  [[nodiscard]] detail::Prepared prepare(const detail::SetUp& set_up, const Target& target) const;

  /// A variant's `own` tolerance overrides the workload's. Throws WrongAnswer.
  [[nodiscard]] Accuracy judge(std::size_t buffer, ConstBytes found,
                               const std::optional<Tolerance>& own) const;
  [[nodiscard]] ValueCheck value_check(std::size_t buffer, const std::optional<Tolerance>& own) const;

  const DeclaredCase& declared;

 private:
  [[nodiscard]] std::optional<Tolerance> tolerance(std::size_t buffer,
                                                   const std::optional<Tolerance>& own) const;

  const LoadedCase& original_ = *this;
  Restate restate_;
  BufferValues inputs_;
  BufferValues right_;
  std::vector<std::byte*> input_pointers_;
  std::vector<std::byte*> right_pointers_;
  double answer_ns_ = 0;
};

/// The values of an input, from its own fill or else at random.
std::vector<std::byte> make_input(const BufferSpec& buffer, std::uint64_t seed);

/// The maximum of each error.
Accuracy worst_of(const Accuracy& first, const Accuracy& second);

}  // namespace photofinish
