// What the recorder writes inside the user's program, and read_trace() reads: a file of events for each
// process.
#pragma once

#include <cstddef>
#include <cstdint>

namespace photofinish::check {

/// Names the folder for those files.
inline constexpr const char* folder_variable = "PHOTOFINISH_CHECK_FOLDER";
/// Names CUPTI's library.
inline constexpr const char* cupti_variable = "PHOTOFINISH_CHECK_CUPTI";

/// Of one process. A launch takes two.
inline constexpr std::size_t most_events = std::size_t{1} << 23;

/// Times are nanoseconds of CLOCK_MONOTONIC. A text has a number, and is written once.
struct Event {
  enum class Kind : std::uint8_t {
    none,        ///< Its writer died first.
    text,        ///< Number `text`, of `first` bytes, which take the place of the following events.
    reading,     ///< Of clock `status`, with the value `first`, at the site `text`.
    output,      ///< The thread printed something, for the first time since its last reading.
    driver,      ///< The first sign of CUDA's driver.
    call,        ///< Of the CUDA function `text`, which returned `status`.
    inner_call,  ///< The same, made by another.
    mark,        ///< CUDA event `first` was recorded in stream `second`, at the site `text`.
    elapsed,  ///< From CUDA event `first` to `second` was `end_ns`, if `status` is zero. At the site `text`.
    failure,  ///< The launch that text `first` describes was refused with `status`, at the site `text`.
    first_launch,   ///< Of the kernel that text `first` names, at the site `text`.
    kernel,         ///< Named `text`. `first` and `second` are a PackedLaunch.
    copy,           ///< Of `first` bytes, in stream `second`. `status` has the bits below.
    fill,           ///< The same for a memset.
    loading,        ///< CUDA loaded or compiled code, or one of its libraries began to set itself up.
    compiling,      ///< A library compiled or tuned code, on the host.
    script_thread,  ///< The thread is one that a Python script runs in.
    watching,       ///< CUPTI or the recorder did work of its own.
    fetched,        ///< The GPU's times up to now are all in the file.
    fact,           ///< `text` is one of those below.
    not_watched,    ///< `text` says why.
    full            ///< Nothing later was recorded.
  };

  Kind kind = Kind::none;
  std::uint16_t status = 0;
  std::uint32_t thread = 0;
  std::uint32_t text = 0;
  std::uint32_t correlation = 0;  ///< The same for a call and the GPU work that it launched.
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
  std::uint64_t first = 0;
  std::uint64_t second = 0;
};

struct PackedLaunch {
  std::uint32_t grid_x;
  std::uint16_t grid_y, grid_z;
  std::uint32_t stream;
  std::uint32_t block_x : 12, block_y : 12, block_z : 8;
};

constexpr std::size_t events_for_text(std::size_t bytes) {
  return (bytes + sizeof(Event) - 1) / sizeof(Event);
}

inline constexpr std::uint16_t from_host = 1, to_host = 2, pageable_end = 4;

inline constexpr const char* launch_blocking_fact = "launch-blocking";
inline constexpr const char* debug_code_fact = "debug-build";

// A site is a text. Its first line names the timer, and each further one a caller, from the innermost
// outward: "MODULE\tOFFSET" for machine code, and "FILE\tLINE\tFUNCTION" for Python. There, the first line
// goes on, after tabs, with the GPU library that is in use, the function that the script called, "benchmark"
// or "script" for who took the reading, and the interpreter's path.

}  // namespace photofinish::check
