#include "app/engine/3_checks/value_check.hpp"

#include <fmt/format.h>

#include <limits>
#include <set>

#include "app/record/statistics.hpp"
#include "app/support/random.hpp"
#include "app/support/units.hpp"
#include "photofinish/errors.hpp"

namespace photofinish {
namespace {

/// NaN if either is.
template <class T>
double distance(T first, T second) {
  if constexpr (std::is_integral_v<T>) {
    // In unsigned arithmetic, since a double cannot tell all 64-bit integers apart.
    const auto [low, high] = std::minmax(first, second);
    return static_cast<double>(static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low));
  } else {
    return first == second ? 0 : std::abs(static_cast<double>(first) - static_cast<double>(second));
  }
}

/// Up to a few thousand distinct values, sorted. Zeros are left out, or a sparse output's scale would be 0.
template <class T>
std::vector<double> distinct_sample(std::span<const T> values) {
  constexpr std::size_t most = 4096;
  constexpr std::size_t few = 64;
  std::set<double> seen;
  const auto take = [&](double value) {
    if (value != 0 && std::isfinite(value)) seen.insert(value);
  };
  for (std::size_t i = 0; values.size() > most && i < most; ++i)
    take(static_cast<double>(values[random_bits(0, i) % values.size()]));
  const std::size_t wanted = values.size() > most ? few : most;
  for (std::size_t i = 0; i < values.size() && seen.size() < wanted; ++i) {
    if (i == 0 || values[i] != values[i - 1]) take(static_cast<double>(values[i]));
  }
  return {seen.begin(), seen.end()};
}

/// The scale of the terms summed into an output: its values' median magnitude, or their spread if less. A
/// filler, such as a mask's -1e9, must not set it. So each distinct value counts once, and the spread spans a
/// quarter of the values, which can all have the filler or all lack it.
template <class T>
double typical_size(std::span<const T> values) {
  const std::vector<double> sorted = distinct_sample(values);
  if (sorted.empty()) return 0;
  std::vector<double> sizes(sorted.size());
  std::ranges::transform(sorted, sizes.begin(), [](double value) { return std::abs(value); });
  const std::size_t quarter = sorted.size() / 4;
  std::vector<double> spreads;
  for (std::size_t i = 0; quarter > 1 && i + quarter < sorted.size(); ++i)
    spreads.push_back(2 * (sorted[i + quarter] - sorted[i]));
  return std::min(quantile(sizes, 0.5), spreads.empty() ? INFINITY : quantile(spreads, 0.25));
}

template <class T>
std::string value_text(T value) {
  if constexpr (std::is_arithmetic_v<T>) {
    return fmt::format("{}", +value);
  } else {
    return fmt::format("{:.5g}", static_cast<float>(value));
  }
}

}  // namespace

double default_tolerance(detail::ElementType element) {
  using enum detail::ElementType;
  static const std::map<detail::ElementType, double> tolerances{
      {f16, 2e-3}, {bf16, 1.6e-2}, {f32, 1e-4}, {f64, 1e-12}};
  return is_floating(element) ? tolerances.at(element) : 0;
}

ValueCheck::ValueCheck(const detail::BufferSpec& buffer, ConstBytes right, Tolerance tolerance)
    : buffer_(buffer), layout_(buffer), right_(right), tolerance_(tolerance) {
  if (buffer.element == detail::ElementType::other) tolerance_.allowed = 0;
  with_element_type(buffer.element, [&]<class T>(T) {
    if constexpr (!std::is_integral_v<T>)
      typical_ = std::max(typical_size(view_as<const T>(right)), buffer.least_typical);
  });
}

template <class T>
bool ValueCheck::allows(T found, T right) const {
  const double error = distance(found, right);
  if constexpr (std::is_integral_v<T>) {
    return error <= tolerance_.allowed;
  } else {
    // A value near zero comes from larger terms that cancel, and keeps their rounding errors.
    return error == 0 || (std::isfinite(error) &&
                          error <= tolerance_.allowed * (std::abs(static_cast<double>(right)) + typical_));
  }
}

bool ValueCheck::passes(ConstBytes found, std::int64_t index, std::int64_t place) const {
  return with_element_type(buffer_.element, [&]<class T>(T) {
    return allows(view_as<const T>(found)[index], view_as<const T>(right_)[place]);
  });
}

template <class T>
Accuracy ValueCheck::judge_values(const T* found, const T* right) const {
  const std::int64_t border_rows = buffer_.sides.size() > 1 ? tolerance_.border : 0;
  const std::int64_t frame_rows = layout_.height / buffer_.frames;
  const std::int64_t row_values = layout_.width * layout_.channels;
  const std::int64_t left = tolerance_.border * layout_.channels;
  std::int64_t compared = 0;
  std::int64_t wrong = 0;
  std::int64_t first_wrong = layout_.values();
  double error_squares = 0;
  double right_squares = 0;
  double largest = 0;
#pragma omp parallel for reduction(+ : compared, wrong, error_squares, right_squares) \
    reduction(min : first_wrong) reduction(max : largest)
  for (std::int64_t y = 0; y < layout_.height; ++y) {
    if (y % frame_rows < border_rows || y % frame_rows >= frame_rows - border_rows) continue;
    for (std::int64_t i = y * row_values + left; i < (y + 1) * row_values - left; ++i) {
      const double error = distance(found[i], right[i]);
      const auto size = static_cast<double>(right[i]);
      ++compared;
      largest = std::max(largest, error);
      error_squares += error * error;
      right_squares += std::isfinite(size) ? size * size : 0;
      if (!allows(found[i], right[i])) {
        ++wrong;
        first_wrong = std::min(first_wrong, i);
      }
    }
  }
  if (compared == 0) throw Unavailable("its check leaves out a border, and this output is all border");
  if (wrong > 0) {
    throw WrongAnswer(fmt::format(
        "{} of {} {} are wrong; the first, {}, is {} and should be {}", format_count(wrong),
        format_count(compared), buffer_.element == detail::ElementType::other ? "bytes" : "values",
        place_of(buffer_, first_wrong), value_text(found[first_wrong]), value_text(right[first_wrong])));
  }
  const double relative = std::sqrt(error_squares / (right_squares > 0 ? right_squares : 1));
  return {std::isfinite(relative) ? relative : 0, largest};
}

Accuracy ValueCheck::judge(ConstBytes found) const {
  if (tolerance_.border == 0 && same_bytes(found, right_)) return {};
  return with_element_type(buffer_.element, [&]<class T>(T) {
    return judge_values(view_as<const T>(found).data(), view_as<const T>(right_).data());
  });
}

std::string place_of(const detail::BufferSpec& buffer, std::int64_t index) {
  const BufferShape layout(buffer);
  if (buffer.sides.size() == 1) return fmt::format("at index {}", layout.x(index));
  const std::int64_t frame_rows = layout.height / buffer.frames;
  const std::int64_t y = layout.y(index) % frame_rows;
  const std::string frame =
      buffer.frames > 1 ? fmt::format(" of frame {}", layout.y(index) / frame_rows) : "";
  if (buffer.sides.size() == 2) return fmt::format("in row {}, column {}{}", y, layout.x(index), frame);
  return fmt::format("at x {}, y {}{}{}", layout.x(index), y,
                     layout.channels > 1 ? fmt::format(", channel {}", index % layout.channels) : "", frame);
}

void poison(const detail::BufferSpec& buffer, ConstBytes right, Bytes output) {
  with_element_type(buffer.element, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>) {
      using Bits = std::make_unsigned_t<T>;
      constexpr Bits top_bit = Bits{1} << (8 * sizeof(T) - 1);
      if (right.empty()) fill_with_random_bits(output, 0);
      std::ranges::transform(view_as<const Bits>(right), view_as<Bits>(output).begin(),
                             [](Bits bits) -> Bits { return bits ^ top_bit; });
    } else {
      fill_bytes(output, buffer.finite_poison ? huge_number : not_a_number);
    }
  });
}

void spoil(const detail::BufferSpec& buffer, ConstBytes right, Bytes output) {
  if (right.empty()) fill_bytes(output, std::byte{0});
  copy_bytes(right, output);
  with_element_type(buffer.element, [&]<class T>(T) {
    constexpr std::ptrdiff_t spacing = 97;  // A prime, so that the places do not line up with rows or tiles.
    const std::span<T> values = view_as<T>(output);
    const double typical = typical_size<T>(values);
    for (std::ptrdiff_t i = std::ssize(values) - 1; i >= 0; i -= spacing) {
      if constexpr (std::is_integral_v<T>) {
        values[i] ^= T{1} << (8 * sizeof(T) - 2);
      } else {
        values[i] = T(static_cast<SumOf<T>>(
            -values[i] - std::copysign(typical > 0 ? typical : 1, static_cast<double>(values[i]))));
      }
    }
  });
}

}  // namespace photofinish
