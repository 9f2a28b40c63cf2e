// The kinds of memory access that a kernel makes.
#pragma once

#include <cstdint>

namespace photofinish {

enum class Space : std::uint8_t { global, shared, local };
enum class AccessKind : std::uint8_t { load, store, atomic };

inline constexpr int warp_threads = 32;
inline constexpr int sector_bytes = 32;  ///< Global memory is read and written in these.
inline constexpr int shared_banks = 32;  ///< Each serves one word in a pass.
inline constexpr int bank_bytes = 4;

}  // namespace photofinish
