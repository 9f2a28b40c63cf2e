#include <fmt/format.h>

#include "app/machine/card.hpp"
#include "app/machine/gpu/cublas.hpp"
#include "app/machine/gpu/gpu_side.hpp"
#include "app/support/clock.hpp"
#include "build.hpp"
#include "photofinish/errors.hpp"

namespace photofinish::gpu {
namespace {

std::string cuda_version(int code) { return fmt::format("{}.{}", code / 1000, code % 1000 / 10); }

int driver_version() {
  int version = 0;
  check(cudaDriverGetVersion(&version));
  return version;
}

std::string explain(cudaError_t status) {
  switch (status) {
    case cudaErrorInsufficientDriver:
    case cudaErrorStubLibrary:
      if (driver_version() == 0 || status == cudaErrorStubLibrary) {
        return "no NVIDIA driver was found; install one if there is a card";
      }
      return fmt::format(
          "the driver is too old: it supports CUDA {0} and this build needs {1}; update the driver, or "
          "build with a CUDA {0} toolkit",
          cuda_version(driver_version()), cuda_version(CUDART_VERSION));
    case cudaErrorUnsupportedPtxVersion:
      return fmt::format(
          "this build has only PTX for the card, which a driver for CUDA {} cannot take from toolkit {}; "
          "build on this machine with ./run.sh, which makes machine code, or update the driver",
          cuda_version(driver_version()), cuda_version(CUDART_VERSION));
    case cudaErrorNoDevice:
      return "no GPU is visible; check nvidia-smi and CUDA_VISIBLE_DEVICES";
    case cudaErrorNoKernelImageForDevice:
      return why_no_code(10 * card_attribute(cudaDevAttrComputeCapabilityMajor) +
                             card_attribute(cudaDevAttrComputeCapabilityMinor),
                         CUDART_VERSION / 1000);
    case cudaErrorMemoryAllocation:
    case cudaErrorDevicesUnavailable:
      return "the GPU is full or taken; find what uses it with nvidia-smi, or choose another with --device";
    default:
      return fmt::format("CUDA did not start ({}); check nvidia-smi", cudaGetErrorString(status));
  }
}

void require(cudaError_t status) {
  if (status != cudaSuccess) throw Unavailable(explain(status));
}

CodePath find_code_path() {
  const PinnedBuffer<CodePath> path(1);
  kernels::report_code_path(path.data(), nullptr);
  require(cudaGetLastError());
  finish(nullptr);
  return *path.data();
}

GpuInfo describe_card(int device, const cudaDeviceProp& card, CodePath path) {
  const auto megahertz = [&](cudaDeviceAttr attribute) {
    int kilohertz = 0;
    check(cudaDeviceGetAttribute(&kilohertz, attribute, device));
    return kilohertz / 1000.0;
  };
  const int built = path.architecture / 10;
  const int real = card.major * 10 + card.minor;
  return {.device = device,
          .name = card.name,
          .compute_capability = fmt::format("{}.{}", card.major, card.minor),
          .code_path = built == real ? fmt::format("sm_{}{}", built, path.hopper_instructions ? "a" : "")
                                     : fmt::format("compute_{} on sm_{}", built, real),
          .driver = "CUDA " + cuda_version(driver_version()),
          .multiprocessors = card.multiProcessorCount,
          .max_block_threads = card.maxThreadsPerBlock,
          .max_multiprocessor_threads = card.maxThreadsPerMultiProcessor,
          .multiprocessor_registers = card.regsPerMultiprocessor,
          .block_shared_bytes = card.sharedMemPerBlockOptin,
          .multiprocessor_shared_bytes = card.sharedMemPerMultiprocessor,
          .memory_bytes = card.totalGlobalMem,
          .cache_bytes = static_cast<std::uint64_t>(card.l2CacheSize),
          .memory_bus_bits = card.memoryBusWidth,
          .max_sm_clock_mhz = megahertz(cudaDevAttrClockRate),
          .memory_clock_mhz = megahertz(cudaDevAttrMemoryClockRate),
          .integrated = card.integrated != 0 ? std::optional(true) : std::nullopt};
}

}  // namespace

std::string why_no_code(int capability, int toolkit) {
  if (capability < 60)
    return fmt::format("the card is an sm_{}, and photofinish needs sm_60 or later", capability);
  if (capability < 75 && toolkit > 12)
    return fmt::format("CUDA {} has dropped sm_{}; build with CUDA 12, as ./run.sh does here with micromamba",
                       toolkit, capability);
  return fmt::format("this build, for {}, has no code for sm_{}; build on this machine with ./run.sh",
                     build::gpu_architectures, capability);
}

void require_a_card() {
  int count = 0;
  require(cudaGetDeviceCount(&count));
}

int card_count() {
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess ? count : 0;
}

int multiprocessors() { return card_attribute(cudaDevAttrMultiProcessorCount); }

bool is_capturing(Stream stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  return cudaStreamIsCapturing(stream, &status) == cudaSuccess && status != cudaStreamCaptureStatusNone;
}

void settle() {
  static_cast<void>(cudaDeviceSynchronize());
  static_cast<void>(cudaGetLastError());
}

Card open_card(int device) {
  const double context_ns = wall_time_ns([&] {
    int count = 0;
    require(cudaGetDeviceCount(&count));
    if (device >= count)
      throw Unavailable(fmt::format("there is no such GPU; the last is number {}", count - 1));
    require(cudaSetDevice(device));
    require(cudaFree(nullptr));
  });
  try {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, device));
    const CodePath path = find_code_path();
    GpuInfo info = describe_card(device, properties, path);
    info.context_ns = context_ns;
    auto side = std::make_unique<GpuSide>(info, path);
    info.timer_overhead_ns = side->timer_overhead_ns();
    return {std::move(side), info};
  } catch (const CudaError& error) {
    throw Unavailable(fmt::format("the GPU could not be set up: {}; check nvidia-smi", error.what()));
  }
}

std::map<std::string, std::string> library_versions() {
  std::map<std::string, std::string> versions{{"cuda_runtime", cuda_version(CUDART_VERSION)},
                                              {"cublas", cublas_version()}};
  if constexpr (build::has_npp) versions["npp"] = npp_version();
  return versions;
}

}  // namespace photofinish::gpu
