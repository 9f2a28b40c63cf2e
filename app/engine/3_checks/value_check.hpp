// The default check: each value of an output, against the right one.
#pragma once

#include "app/engine/3_checks/elements.hpp"
#include "app/support/bytes.hpp"

namespace photofinish {

using detail::Tolerance;

/// What rounding explains in a value of this type, after sums of some thousand terms.
double default_tolerance(detail::ElementType element);

class ValueCheck {
 public:
  /// The data must outlive this.
  ValueCheck(const detail::BufferSpec& buffer, ConstBytes right, Tolerance tolerance);

  /// Throws WrongAnswer, with the count of wrong values and the first of them.
  [[nodiscard]] Accuracy judge(ConstBytes found) const;

  /// Whether found[index] matches right[place].
  [[nodiscard]] bool passes(ConstBytes found, std::int64_t index, std::int64_t place) const;

 private:
  template <class T>
  [[nodiscard]] bool allows(T found, T right) const;
  template <class T>
  [[nodiscard]] Accuracy judge_values(const T* found, const T* right) const;

  const detail::BufferSpec& buffer_;
  BufferShape layout_;
  ConstBytes right_;
  Tolerance tolerance_;
  double typical_ = 0;
};

/// Such as "in row 3, column 5".
std::string place_of(const detail::BufferSpec& buffer, std::int64_t index);

/// A float of any width that is filled with one of these bytes is NaN, or huge.
inline constexpr std::byte not_a_number{0xff}, huge_number{0x7b};

/// Fills an output with values that cannot pass: NaN, or the right integers with their top bit flipped.
/// Without a right answer, integers are random.
void poison(const detail::BufferSpec& buffer, ConstBytes right, Bytes output);

/// Fills an output with the right answer, except for a few plausible but wrong values.
void spoil(const detail::BufferSpec& buffer, ConstBytes right, Bytes output);

}  // namespace photofinish
