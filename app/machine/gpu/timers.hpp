// Timers for kernels. Three read the card's own clock, through events, and differ in how they keep the host's
// time for enqueueing work out of the reading. The fourth reads only that time.
#pragma once

#include "app/machine/gpu/cuda.hpp"
#include "app/machine/side.hpp"

namespace photofinish::gpu {

/// Events around a replayed graph of the batch's launches, less `overhead_ns` a batch. Throws if the call
/// cannot be captured.
std::unique_ptr<Timer> make_graph_timer(Rotation rotation, cudaStream_t stream, double overhead_ns);

struct GateTimeout : std::runtime_error {
  GateTimeout() : std::runtime_error("the call waited for the card while it was held at a gate") {}
};

/// Events around launches that queue behind a waiting kernel. Throws GateTimeout if the call waits for the
/// card.
std::unique_ptr<Timer> make_gated_timer(Rotation rotation, cudaStream_t stream);

/// Events around plain launches. The reading is at least the host's time for them.
std::unique_ptr<Timer> make_event_timer(Rotation rotation, cudaStream_t stream);

/// The host's clock around a few calls, which start on an idle card and are not waited for.
std::unique_ptr<Timer> make_launch_timer(Rotation rotation, cudaStream_t stream);

/// What the events and the start of a graph add to a batch, however many launches it holds.
double measure_graph_overhead_ns(cudaStream_t stream);

}  // namespace photofinish::gpu
