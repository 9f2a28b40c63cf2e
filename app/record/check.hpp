// What `check` found in the user's program. Times along a timeline count from the program's start.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace photofinish {

/// What time is spent on. Where several overlap, the first in this list is charged.
enum class Part : std::uint8_t { kernels, copies, watching, startup, waiting, allocation, launches, host };

struct PartTimes {
  std::array<double, 8> ns{};

  double& operator[](Part part) { return ns.at(static_cast<std::size_t>(part)); }
  double operator[](Part part) const { return ns.at(static_cast<std::size_t>(part)); }
};

using Stretch = std::array<double, 2>;

/// A line of a timeline. Stretches that would touch in a picture are one.
struct Track {
  Part part = Part::kernels;
  std::vector<Stretch> stretches_ns;
};

struct KernelTime {
  std::string name;
  std::uint64_t count = 0;
  double mean_ns = 0;
  std::optional<std::string> library;  ///< That launched it, if it is not the program's own.
};

/// From one reading of a timer to another. Of several repeats, the figures are those of the median one.
struct TimedInterval {
  std::string start;
  std::string stop;
  std::optional<std::string> called_from;  ///< If the same lines were also timed for another caller.
  std::string timer;
  std::uint64_t count = 0;
  double reading_ns = 0;
  Stretch reading_range_ns{};
  double gpu_ns = 0;     ///< Of the work that was launched in it, whenever that ran.
  bool guessed = false;  ///< The program may not subtract these two readings.
  PartTimes parts_ns;
  std::vector<KernelTime> kernels;
  std::vector<Stretch> repeats_ns;
  std::optional<std::vector<KernelTime>> libraries;  ///< All the kernels of each as one.
};

enum class Level : std::uint8_t { error, note };

/// One reading, and what went on around it.
struct CloseUp {
  Stretch reading_ns{};
  std::vector<Track> timeline;
};

struct SourceLine {
  std::string where;
  std::string text;
  bool at_fault = false;
};

struct CheckFinding {
  std::string pitfall;
  Level level = Level::note;
  std::string where;
  std::string message;
  std::string fix;
  std::optional<CloseUp> close_up;
  std::optional<std::vector<SourceLine>> source;
};

struct ProgramCheck {
  std::vector<std::string> command;  ///< Only the program's base name.
  int exit_status = 0;
  bool watched = false;              ///< Some CUDA call was seen.
  std::vector<std::string> caveats;  ///< What could not be seen, a sentence each.
  std::vector<TimedInterval> intervals;
  std::vector<CheckFinding> findings;
  double run_ns = 0;
  double gpu_idle_ns = 0;
  PartTimes parts_ns;
  std::vector<KernelTime> kernels;
  std::vector<Track> timeline;
  std::optional<std::vector<KernelTime>> libraries;
  std::optional<bool> conclusive;  ///< The program ended well, and its timers and the GPU's times were seen.
};

}  // namespace photofinish
