// A user's kernel is called through its file's library, which has a CUDA runtime of its own.
#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "app/machine/gpu/cuda.hpp"
#include "app/user/compiler.hpp"
#include "app/user/kernels/call_library.hpp"
#include "app/user/kernels/kernel_launch.hpp"
#include "kernels/arrays/arrays.hpp"
#include "operators/shapes.hpp"

namespace photofinish::user {
namespace {

/// A reduction's per-block partial sums. Its first call shows how many there are.
class PartialSums {
 public:
  PartialSums(std::size_t most, ElementType element, Stream stream)
      : element_(element),
        width_(element == ElementType::f64 ? 8 : 4),
        stream_(stream),
        memory_(most * width_) {
    gpu::check(cudaMemsetAsync(data(), static_cast<int>(unwritten), memory_.size(), stream));
  }

  [[nodiscard]] std::byte* data() const { return memory_.data(); }
  [[nodiscard]] bool is_counted() const { return count_ > 0; }

  /// After the first call.
  void count() {
    std::vector<std::byte> bytes(memory_.size());
    gpu::copy_async(memory_.span(), bytes.data(), stream_);
    gpu::finish(stream_);
    const auto last =
        std::find_if(bytes.rbegin(), bytes.rend() - 1, [](std::byte each) { return each != unwritten; });
    count_ = ceil_div<std::size_t>(bytes.rend() - last, width_);
  }

  void add_up(std::byte* total) const {
    const auto add = [&]<class T>(T) {
      kernels::finish_sum(reinterpret_cast<T*>(data()), reinterpret_cast<T*>(total), static_cast<int>(count_),
                          stream_);
    };
    if (element_ == ElementType::i32) return add(0);
    element_ == ElementType::f64 ? add(0.0) : add(0.0F);
  }

 private:
  static constexpr std::byte unwritten{0x7f};  ///< Far more than any sum, in every type.

  ElementType element_;
  std::size_t width_;
  Stream stream_;
  gpu::DeviceBuffer<std::byte> memory_;
  std::size_t count_ = 0;
};

class LoadedKernel {
 public:
  LoadedKernel(KernelLaunch launch, Stream stream) : launch_(std::move(launch)) {
    for (const LaunchArgument& argument : launch_.arguments)
      floats_.push_back(gpu::upload<float>(argument.floats, stream));
    if (launch_.symbol.empty()) {
      call_ = reinterpret_cast<CallFunction>(symbol_in(launch_.code, call_symbol, true));
    } else {
      try_ = reinterpret_cast<TryFunction>(symbol_in(launch_.code, "photofinish_try", true));
    }
    if (launch_.partial_sums > 0) sums_.emplace(launch_.partial_sums, launch_.output_element, stream);
    if (launch_.constant.empty()) return;
    const auto fill = reinterpret_cast<FillFunction>(symbol_in(launch_.code, "photofinish_fill", true));
    if (fill(launch_.constant.c_str(), launch_.weights.data(), std::span(launch_.weights).size_bytes()) !=
        cudaSuccess)
      throw Unavailable("its __constant__ array has no room for the weights of this --window");
  }

  /// The whole job: the kernel, and any clearing or final sum that it needs, in one stream.
  void run(const Call& call) {
    std::byte* const output = call.buffers[launch_.output];
    if (!sums_) {
      if (launch_.cleared_bytes > 0)
        gpu::check(cudaMemsetAsync(output, 0, launch_.cleared_bytes, call.stream));
      return launch(call, output);
    }
    launch(call, sums_->data());
    if (!sums_->is_counted()) sums_->count();
    sums_->add_up(output);
  }

 private:
  // These two are in data/kernel_harness.cuh.
  using TryFunction = int (*)(const char* symbol, void** arguments, const int* shape, Stream stream);
  using FillFunction = int (*)(const char* symbol, const void* values, std::size_t bytes);

  void launch(const Call& call, std::byte* output) const {
    std::vector<std::uint64_t> values(launch_.arguments.size());
    std::vector<void*> addresses(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
      const LaunchArgument& argument = launch_.arguments[i];
      values[i] = argument.buffer == launch_.output ? reinterpret_cast<std::uint64_t>(output)
                                                    : argument.bits_in(call, floats_[i].data());
      addresses[i] = &values[i];
    }
    const int* shape = launch_.shape.data();
    require_success(static_cast<cudaError_t>(
        call_ != nullptr ? call_(values.data(), shape, call.stream)
                         : try_(launch_.symbol.c_str(), addresses.data(), shape, call.stream)));
  }

  /// The library has a CUDA runtime of its own, so ours never sees its launch errors.
  void require_success(cudaError_t status) const {
    if (status == cudaSuccess) return;
    if (status == cudaErrorInsufficientDriver || status == cudaErrorUnsupportedPtxVersion)
      throw std::runtime_error(
          "nothing was launched, since nvcc is newer than the driver; use an older one, or update the "
          "driver");
    if (status != cudaErrorInvalidConfiguration && status != cudaErrorInvalidValue &&
        status != cudaErrorLaunchOutOfResources)
      throw std::runtime_error(gpu::describe(status));
    const std::string why =
        fmt::format("CUDA refused a launch ({}); look at its block, grid, registers and shared memory",
                    cudaGetErrorName(status));
    if (launch_.may_not_launch) throw Unavailable(why);
    throw std::runtime_error(why);
  }

  KernelLaunch launch_;
  CallFunction call_ = nullptr;
  TryFunction try_ = nullptr;
  std::vector<gpu::DeviceBuffer<float>> floats_;  ///< For each argument; empty for most.
  std::optional<PartialSums> sums_;
};

}  // namespace

detail::Function load_kernel(const KernelLaunch& launch, Stream stream) {
  return [kernel = std::make_shared<LoadedKernel>(launch, stream)](const Call& call) { kernel->run(call); };
}

void launch_on_copies(const KernelLaunch& launch, const BufferValues& buffers) {
  std::vector<gpu::DeviceBuffer<std::byte>> copies;
  std::vector<std::byte*> pointers;
  for (const std::vector<std::byte>& bytes : buffers)
    pointers.push_back(copies.emplace_back(gpu::upload<std::byte>(bytes, nullptr)).data());
  LoadedKernel kernel(launch, nullptr);
  kernel.run({.buffers = pointers.data()});
  gpu::check(cudaDeviceSynchronize());
}

}  // namespace photofinish::user
