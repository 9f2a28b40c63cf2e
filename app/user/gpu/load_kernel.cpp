// A bare kernel is loaded and launched through the driver, and a --call through its library.
#include <fmt/format.h>

#include "app/machine/gpu/driver.hpp"
#include "app/user/kernels/call_library.hpp"
#include "app/user/kernels/kernel_launch.hpp"

namespace photofinish::user {
namespace {

class LoadedKernel {
 public:
  LoadedKernel(KernelLaunch launch, Stream stream) : launch_(std::move(launch)) {
    for (const LaunchArgument& argument : launch_.arguments)
      floats_.push_back(gpu::upload<float>(argument.floats, stream));
    if (launch_.symbol.empty()) {
      call_ = reinterpret_cast<CallFunction>(symbol_in(launch_.code, call_symbol, true));
      return;
    }
    CUmodule module = nullptr;
    DRIVER(cuModuleLoad, &module, launch_.code.c_str());
    module_.reset(module);
    DRIVER(cuModuleGetFunction, &function_, module, launch_.symbol.c_str());
    require_launchable();
    DRIVER(cuFuncSetAttribute, function_, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
           launch_.shared_bytes);
  }

  void launch(const Call& call) const {
    std::vector<std::uint64_t> values(launch_.arguments.size());
    std::vector<void*> addresses(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = launch_.arguments[i].bits_in(call, floats_[i].data());
      addresses[i] = &values[i];
    }
    if (call_ != nullptr)
      return require_success(
          static_cast<cudaError_t>(call_(values.data(), launch_.shape.data(), call.stream)));
    const auto [grid_x, grid_y, block_x, block_y] = launch_.shape;
    DRIVER(cuLaunchKernel, function_, grid_x, grid_y, 1, block_x, block_y, 1, launch_.shared_bytes,
           call.stream, addresses.data(), nullptr);
  }

 private:
  static CUresult unload(CUmodule module) {
    return kernels::driver_function<decltype(&cuModuleUnload)>("cuModuleUnload")(module);
  }

  /// The library has a CUDA runtime of its own, so ours does not hear of a launch that was refused.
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

  void require_launchable() const {
    const auto own = [&](CUfunction_attribute which) { return gpu::function_attribute(function_, which); };
    const auto [grid_x, grid_y, block_x, block_y] = launch_.shape;
    if (const int most = own(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK); block_x * block_y > most) {
      throw Unavailable(fmt::format(
          "{} threads, and the limit is {} for this kernel, with its {} registers and any launch bounds",
          block_x * block_y, most, own(CU_FUNC_ATTRIBUTE_NUM_REGS)));
    }
    const int shared = own(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES) + launch_.shared_bytes;
    if (const int most = gpu::card_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin); shared > most) {
      throw Unavailable(fmt::format("{} bytes of shared memory, the limit is {}", shared, most));
    }
    if (const int most = gpu::card_attribute(cudaDevAttrMaxGridDimY); grid_y > most) {
      throw Unavailable(fmt::format("a grid {} blocks high, the limit is {}", grid_y, most));
    }
  }

  KernelLaunch launch_;
  CallFunction call_ = nullptr;
  std::unique_ptr<CUmod_st, gpu::Releaser<unload>> module_;
  CUfunction function_ = nullptr;
  std::vector<gpu::DeviceBuffer<float>> floats_;  ///< For each argument; empty for most.
};

}  // namespace

detail::Function load_kernel(const KernelLaunch& launch, Stream stream) {
  return [kernel = std::make_shared<const LoadedKernel>(launch, stream)](const Call& call) {
    kernel->launch(call);
  };
}

void launch_on_copies(const KernelLaunch& launch, const BufferValues& buffers) {
  std::vector<gpu::DeviceBuffer<std::byte>> copies;
  std::vector<std::byte*> pointers;
  for (const std::vector<std::byte>& bytes : buffers)
    pointers.push_back(copies.emplace_back(gpu::upload<std::byte>(bytes, nullptr)).data());
  const LoadedKernel kernel(launch, nullptr);
  kernel.launch({.buffers = pointers.data()});
  gpu::check(cudaDeviceSynchronize());
}

}  // namespace photofinish::user
