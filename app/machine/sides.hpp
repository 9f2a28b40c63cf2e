// Both sides of this machine.
#pragma once

#include <string>

#include "app/machine/card_side.hpp"
#include "app/machine/host_side.hpp"

namespace photofinish {

struct Sides {
  HostSide* cpu = nullptr;
  CardSide* gpu = nullptr;
  std::string no_gpu_reason;

  [[nodiscard]] Side* of(Processor processor) const {
    return processor == Processor::cpu ? static_cast<Side*>(cpu) : gpu;
  }
};

}  // namespace photofinish
