#include "app/machine/gpu/cuda.hpp"

#include <fmt/format.h>

#include "app/support/units.hpp"
#include "photofinish/errors.hpp"

namespace photofinish::gpu {
namespace {

std::string_view file_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

}  // namespace

CudaError::CudaError(std::string_view what, const std::source_location& where)
    : std::runtime_error(fmt::format("{} ({}:{})", what, file_name(where.file_name()), where.line())) {}

std::string describe(cudaError_t status) {
  return fmt::format("{}: {}", cudaGetErrorName(status), cudaGetErrorString(status));
}

void check(cudaError_t status, const std::source_location& where) {
  if (status == cudaSuccess) return;
  static_cast<void>(cudaGetLastError());  // Clears it, so that it is not blamed on the next launch too.
  throw CudaError(describe(status), where);
}

void finish(cudaStream_t stream, const std::source_location& where) {
  const cudaError_t launched = cudaGetLastError();
  check(cudaStreamSynchronize(stream), where);
  check(launched, where);
}

cudaError_t allocate_pinned(void** memory, std::size_t bytes) {
  const cudaError_t status = cudaMallocHost(memory, bytes);
  if (status != cudaErrorMemoryAllocation) return status;
  static_cast<void>(cudaGetLastError());
  throw Unavailable("the system would not pin " + format_bytes(static_cast<double>(bytes)));
}

int card_attribute(cudaDeviceAttr attribute) {
  int device = 0;
  int value = 0;
  check(cudaGetDevice(&device));
  check(cudaDeviceGetAttribute(&value, attribute, device));
  return value;
}

OwnedStream make_stream(unsigned flags) {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, flags));
  return OwnedStream(stream);
}

Event make_event(unsigned flags) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, flags));
  return Event(event);
}

double elapsed_ns(const Event& start, const Event& stop) {
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start.get(), stop.get()));
  return milliseconds * 1e6;
}

Graph capture(cudaStream_t stream, const std::function<void()>& enqueue) {
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
  std::exception_ptr failure;
  try {
    enqueue();
    check(cudaGetLastError());
  } catch (...) {
    failure = std::current_exception();
  }
  cudaGraph_t captured = nullptr;
  const cudaError_t status = cudaStreamEndCapture(stream, &captured);
  Graph graph(captured);
  check(status);
  if (failure) std::rethrow_exception(failure);
  return graph;
}

Replay instantiate(const Graph& graph, cudaStream_t stream) {
  cudaGraphExec_t instance = nullptr;
  check(cudaGraphInstantiateWithFlags(&instance, graph.get(), 0));
  Replay replay(instance);
  check(cudaGraphUpload(instance, stream));  // Otherwise its first launch would pay for this.
  return replay;
}

}  // namespace photofinish::gpu
