// A cubin is loaded and launched through the driver.
#include <fmt/format.h>

#include "app/machine/gpu/driver.hpp"
#include "app/user/kernel_launch.hpp"

namespace photofinish::user {
namespace {

class LoadedKernel {
 public:
  LoadedKernel(KernelLaunch launch, Stream stream) : launch_(std::move(launch)) {
    CUmodule module = nullptr;
    DRIVER(cuModuleLoad, &module, launch_.cubin.c_str());
    module_.reset(module);
    DRIVER(cuModuleGetFunction, &function_, module, launch_.symbol.c_str());
    require_launchable();
    DRIVER(cuFuncSetAttribute, function_, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
           launch_.shared_bytes);
    for (const KernelArgument& argument : launch_.arguments) {
      const auto* floats = std::get_if<std::vector<float>>(&argument.value);
      floats_.push_back(floats != nullptr ? gpu::upload<float>(*floats, stream) : gpu::DeviceBuffer<float>());
    }
  }

  void launch(const Call& call) const {
    std::vector<std::uint64_t> values(launch_.arguments.size());
    std::vector<void*> addresses(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = argument_bits(launch_.arguments[i], call, floats_[i].data());
      addresses[i] = &values[i];
    }
    DRIVER(cuLaunchKernel, function_, launch_.grid[0], launch_.grid[1], 1, launch_.block.x, launch_.block.y,
           1, launch_.shared_bytes, call.stream, addresses.data(), nullptr);
  }

 private:
  static CUresult unload(CUmodule module) {
    return kernels::driver_function<decltype(&cuModuleUnload)>("cuModuleUnload")(module);
  }

  void require_launchable() const {
    const auto own = [&](CUfunction_attribute which) { return gpu::function_attribute(function_, which); };
    const int threads = launch_.block.x * launch_.block.y;
    if (const int most = own(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK); threads > most) {
      throw Unavailable(fmt::format(
          "{} threads, and the limit is {} for this kernel, with its {} registers and any launch bounds",
          threads, most, own(CU_FUNC_ATTRIBUTE_NUM_REGS)));
    }
    const int shared = own(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES) + launch_.shared_bytes;
    if (const int most = gpu::card_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin); shared > most) {
      throw Unavailable(fmt::format("{} bytes of shared memory, the limit is {}", shared, most));
    }
    if (const int most = gpu::card_attribute(cudaDevAttrMaxGridDimY); launch_.grid[1] > most) {
      throw Unavailable(fmt::format("a grid {} blocks high, the limit is {}", launch_.grid[1], most));
    }
  }

  KernelLaunch launch_;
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

}  // namespace photofinish::user
