#include <algorithm>

#include "app/cli/commands.hpp"
#include "app/engine/5_results/ceilings.hpp"
#include "app/machine/card.hpp"
#include "app/machine/machine.hpp"
#include "app/record/statistics.hpp"
#include "app/report/formats/formats.hpp"
#include "app/report/views/machine_view.hpp"
#include "app/support/files.hpp"

namespace photofinish {
namespace {

/// A copy long enough that its launch and its tail no longer count.
Bandwidth long_copy(const Sides& sides, Processor side) {
  const double bytes = std::min(side == Processor::gpu ? 1e9 : 256e6,
                                static_cast<double>(sides.of(side)->available_bytes()) / 4);
  return {"copy, read + write", divide(bytes * 1e9, measure_copy(sides, side, bytes, CacheState::cold))};
}

Document card_view(OpenMachine& machine) {
  const Sides sides = machine.sides();
  if (sides.gpu == nullptr) return {Heading{"GPU: none"}, Paragraph{sides.no_gpu_reason}};
  machine.peaks(Processor::gpu);
  return gpu_view(machine.description().gpu.value(), long_copy(sides, Processor::gpu));
}

}  // namespace

int devices_command(const MachineOptions& hardware) {
  {
    OpenMachine machine(hardware.threads, hardware.device, true);
    machine.peaks(Processor::cpu);
    const Bandwidth copy = long_copy(machine.sides(), Processor::cpu);
    write_file("-", to_terminal(cpu_view(machine.description().cpu, copy)).substr(1));
    write_file("-", to_terminal(card_view(machine)));
  }
  for (int next = 1; !hardware.device && next < gpu::card_count(); ++next) {
    OpenMachine machine(hardware.threads, next, true);
    write_file("-", to_terminal(card_view(machine)));
  }
  return exit_done;
}

}  // namespace photofinish
