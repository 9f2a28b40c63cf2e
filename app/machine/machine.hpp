// This machine, opened for a run: both sides, and the description that goes into the record.
#pragma once

#include <memory>

#include "app/machine/host_side.hpp"
#include "app/machine/sides.hpp"
#include "app/machine/thread_count.hpp"

namespace photofinish {

class OpenMachine {
 public:
  /// Sets the threads of OpenMP, OpenBLAS and OpenCV, for as long as it lasts. A `device` is opened at once,
  /// and is a UsageError if it does not exist.
  OpenMachine(std::optional<int> threads, std::optional<int> device, bool wants_gpu);

  /// Opens the first card, unless that has been tried. Without one, the description says why.
  void open_gpu();

  [[nodiscard]] Sides sides() { return {&cpu_, gpu_.get(), description_.no_gpu_reason.value_or("")}; }
  [[nodiscard]] const Machine& description() const { return description_; }

  /// Measured on first use, and then part of the description.
  const Peaks& peaks(Processor processor);

  /// Measures them again, and keeps the higher of each rate.
  void raise_peaks(Processor processor);

 private:
  std::optional<Peaks>& kept_peaks(Processor processor);

  void open_card(int device);

  ThreadCount threads_;
  bool gpu_tried_ = false;
  Machine description_;
  HostSide cpu_;
  std::unique_ptr<CardSide> gpu_;
};

/// The parts of the description that do not depend on a GPU.
Machine describe_host(int threads);

}  // namespace photofinish
