// Quantities as people read them: three significant digits, in the unit that fits.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace photofinish {

std::string format_number(double value);                         ///< 0.0123, 1.23, 123, 12,300
std::string format_count(std::uint64_t count);                   ///< 12,345
std::string format_time(double nanoseconds);                     ///< 12.3 µs
std::string format_scaled(double value, std::string_view unit);  ///< 1.23 GB/s
std::string format_bytes(double bytes);                          ///< 1.23 GB
std::string format_ratio(double ratio);                          ///< 12.3×
std::string format_share(double share);                          ///< 1.2%, 12%
std::string format_margin(double share);                         ///< ±1.2%

std::string format_interval(const std::array<double, 2>& ends);  ///< 1.23–4.56
std::string format_calls(double count);                          ///< 1 call, 12 calls, 12,300 calls

/// By the rule for its unit: ns, B, B/s, FLOP/s, % or ×. Any other unit follows the number as a word.
std::string format_quantity(double value, std::string_view unit);

/// The length of a space and a unit, such as " µs" or " GB/s", that the text starts with, or 0. A line should
/// not break there.
std::size_t unit_length(std::string_view text);

}  // namespace photofinish
