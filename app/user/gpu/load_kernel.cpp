// A cubin is loaded through the driver, whose functions are asked of the runtime.
#include <cuda.h>
#include <fmt/format.h>

#include "app/gpu/launches.hpp"
#include "app/support/errors.hpp"
#include "app/user/code.hpp"
#include "kernels/common/driver.cuh"

namespace photofinish::user {
namespace {

/// The driver's codes for errors are the runtime's.
template <class Function>
void call_driver(const char* name, auto... arguments) {
  const auto function = kernels::driver_function<Function>(name);
  if (function == nullptr) throw std::runtime_error(fmt::format("the driver has no {}; update it", name));
  gpu::check(static_cast<cudaError_t>(function(arguments...)));
}

#define DRIVER(name, ...) call_driver<decltype(&(name))>(#name, __VA_ARGS__)

class LoadedKernel {
 public:
  LoadedKernel(Code code, Stream stream) : code_(std::move(code)), stream_(stream) {
    CUmodule module = nullptr;
    DRIVER(cuModuleLoad, &module, code_.file.c_str());
    module_.reset(module);
    DRIVER(cuModuleGetFunction, &function_, module, code_.symbol.c_str());
    if (!code_.taps.empty()) taps_ = gpu::upload<float>(code_.taps, stream);
  }

  /// Also finds out whether the card can launch it.
  [[nodiscard]] Launch describe() const {
    const int threads = code_.block[0] * code_.block[1];
    const int registers = attribute(CU_FUNC_ATTRIBUTE_NUM_REGS);
    const std::uint64_t shared =
        std::uint64_t{0} + attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES) + code_.shared_bytes;
    if (const int most = attribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK); threads > most) {
      throw Unavailable(fmt::format(
          "{} threads, and the limit is {} for this kernel, with its {} registers and any launch bounds",
          threads, most, registers));
    }
    if (const int most = gpu::card_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
        std::cmp_greater(shared, most)) {
      throw Unavailable(fmt::format("{} bytes of shared memory, the limit is {}", shared, most));
    }
    if (const int most = gpu::card_attribute(cudaDevAttrMaxGridDimY); code_.grid[1] > most) {
      throw Unavailable(fmt::format("a grid {} blocks high, the limit is {}", code_.grid[1], most));
    }
    DRIVER(cuFuncSetAttribute, function_, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
           code_.shared_bytes);
    int resident_blocks = 0;
    DRIVER(cuOccupancyMaxActiveBlocksPerMultiprocessor, &resident_blocks, function_, threads,
           code_.shared_bytes);
    return gpu::with_occupancy(
        {.grid = {static_cast<std::uint64_t>(code_.grid[0]), static_cast<std::uint64_t>(code_.grid[1]), 1},
         .block = {code_.block[0], code_.block[1], 1},
         .registers = registers,
         .shared_bytes = shared,
         .local_bytes = static_cast<std::uint64_t>(attribute(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES))},
        resident_blocks);
  }

  void launch(const Operands& operands) const {
    // Eight bytes for each. A narrower number takes the first of them, which are the low ones.
    std::vector<std::uint64_t> values;
    for (const std::string& parameter : code_.signature) values.push_back(value_of(parameter, operands));
    std::vector<void*> arguments;
    arguments.reserve(values.size());
    for (std::uint64_t& value : values) arguments.push_back(&value);
    DRIVER(cuLaunchKernel, function_, code_.grid[0], code_.grid[1], 1, code_.block[0], code_.block[1], 1,
           code_.shared_bytes, stream_, arguments.data(), nullptr);
  }

 private:
  static CUresult unload(CUmodule module) {
    return kernels::driver_function<decltype(&cuModuleUnload)>("cuModuleUnload")(module);
  }

  [[nodiscard]] int attribute(CUfunction_attribute which) const {
    int value = 0;
    DRIVER(cuFuncGetAttribute, &value, which, function_);
    return value;
  }

  [[nodiscard]] std::uint64_t value_of(const std::string& parameter, const Operands& operands) const {
    const auto address = [](const void* pointer) { return reinterpret_cast<std::uint64_t>(pointer); };
    if (code_.numbers.contains(parameter)) return code_.numbers.at(parameter);
    if (parameter == "taps") return address(taps_.data());
    if (parameter == "C" || parameter == "out") return address(operands.output.data());
    return address(operands.inputs.at(parameter == "B" ? 1 : 0).data());
  }

  Code code_;
  Stream stream_;
  std::unique_ptr<CUmod_st, gpu::Releaser<unload>> module_;
  CUfunction function_ = nullptr;
  gpu::DeviceBuffer<float> taps_;
};

}  // namespace

Runner load_kernel(const Code& code, Stream stream) {
  const auto kernel = std::make_shared<const LoadedKernel>(code, stream);
  return {.call = [kernel](const Operands& operands) { kernel->launch(operands); },
          .launch = kernel->describe()};
}

}  // namespace photofinish::user
