// Checked CUDA calls, and an owner for every CUDA resource.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <functional>
#include <memory>
#include <source_location>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace photofinish::gpu {

struct CudaError : std::runtime_error {
  CudaError(std::string_view what, const std::source_location& where);
};

void check(cudaError_t status, const std::source_location& where = std::source_location::current());

/// Reports a launch that was refused, then waits for the stream and reports a kernel that faulted.
void finish(cudaStream_t stream, const std::source_location& where = std::source_location::current());

/// Such as "cudaErrorIllegalAddress: an illegal memory access was encountered".
std::string describe(cudaError_t status);

/// Releasing fails only after an error that has been reported, and a destructor could do no more.
template <auto Release>
struct Releaser {
  void operator()(auto* handle) const { static_cast<void>(Release(handle)); }
};

/// Of the current card.
int card_attribute(cudaDeviceAttr attribute);

using OwnedStream = std::unique_ptr<CUstream_st, Releaser<cudaStreamDestroy>>;
using Event = std::unique_ptr<CUevent_st, Releaser<cudaEventDestroy>>;
using Graph = std::unique_ptr<CUgraph_st, Releaser<cudaGraphDestroy>>;
using Replay = std::unique_ptr<CUgraphExec_st, Releaser<cudaGraphExecDestroy>>;

/// By default, a stream that does not wait for the default one.
OwnedStream make_stream(unsigned flags = cudaStreamNonBlocking);
Event make_event(unsigned flags = cudaEventDefault);
double elapsed_ns(const Event& start, const Event& stop);

/// Records what `enqueue` puts on the stream, without running it.
Graph capture(cudaStream_t stream, const std::function<void()>& enqueue);
Replay instantiate(const Graph& graph, cudaStream_t stream);

template <class T, cudaError_t (*Allocate)(void**, std::size_t), auto Release>
class Buffer {
 public:
  Buffer() = default;

  explicit Buffer(std::size_t count) : count_(count) {
    void* memory = nullptr;
    if (count > 0) check(Allocate(&memory, count * sizeof(T)));
    memory_.reset(static_cast<T*>(memory));
  }

  [[nodiscard]] T* data() const { return memory_.get(); }
  [[nodiscard]] std::size_t size() const { return count_; }
  [[nodiscard]] std::span<T> span() const { return {data(), count_}; }

 private:
  std::unique_ptr<T, Releaser<Release>> memory_;
  std::size_t count_ = 0;
};

template <class T>
using DeviceBuffer = Buffer<T, cudaMalloc, cudaFree>;

/// Throws Unavailable if the system will not lock so much, as under WSL2.
cudaError_t allocate_pinned(void** memory, std::size_t bytes);

/// Page-locked host memory. Kernels can use the same pointer.
template <class T>
using PinnedBuffer = Buffer<T, allocate_pinned, cudaFreeHost>;

/// Enqueues a copy, in whichever direction the pointers imply.
inline void copy_async(std::span<const std::byte> from, void* to, cudaStream_t stream) {
  if (!from.empty()) check(cudaMemcpyAsync(to, from.data(), from.size(), cudaMemcpyDefault, stream));
}

template <class T>
DeviceBuffer<T> upload(std::span<const T> values, cudaStream_t stream) {
  DeviceBuffer<T> buffer(values.size());
  copy_async(std::as_bytes(values), buffer.data(), stream);
  finish(stream);
  return buffer;
}

}  // namespace photofinish::gpu
