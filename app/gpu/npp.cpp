#include <fmt/format.h>
#include <npp.h>

#include <limits>

#include "app/gpu/cuda.hpp"
#include "app/gpu/libraries.hpp"
#include "app/support/errors.hpp"

namespace photofinish::gpu {
namespace {

/// A positive status is a warning that something else was done than what was asked.
void check_npp(NppStatus status, const std::source_location& where = std::source_location::current()) {
  if (status != NPP_SUCCESS) throw CudaError(fmt::format("NPP status {}", static_cast<int>(status)), where);
}

NppStreamContext context_for(ImageShape shape, Stream stream) {
  if (shape.samples() > std::numeric_limits<int>::max())
    throw Unavailable("NPP's sizes are 32-bit, and the image is larger");
  NppStreamContext context{.hStream = stream};
  cudaDeviceProp card{};
  check(cudaGetDevice(&context.nCudaDeviceId));
  check(cudaGetDeviceProperties(&card, context.nCudaDeviceId));
  check(cudaStreamGetFlags(stream, &context.nStreamFlags));
  context.nMultiProcessorCount = card.multiProcessorCount;
  context.nMaxThreadsPerMultiProcessor = card.maxThreadsPerMultiProcessor;
  context.nMaxThreadsPerBlock = card.maxThreadsPerBlock;
  context.nSharedMemPerBlock = card.sharedMemPerBlock;
  context.nCudaDevAttrComputeCapabilityMajor = card.major;
  context.nCudaDevAttrComputeCapabilityMinor = card.minor;
  return context;
}

const Npp8u* input_of(const Operands& operands) { return view_as<const Npp8u>(operands.inputs[0]).data(); }
Npp8u* output_of(const Operands& operands) { return view_as<Npp8u>(operands.output).data(); }

}  // namespace

std::string npp_version() {
  const NppLibraryVersion* version = nppGetLibVersion();
  return fmt::format("{}.{}.{}", version->major, version->minor, version->build);
}

// Of NPP's Gaussian filters this one is the fastest, and it is fastest with a replicated border.
Runner npp_blur(ImageShape shape, const BlurTaps& taps, Stream stream) {
  const NppStreamContext context = context_for(shape, stream);
  std::vector<float> weights(taps.window + 2);
  for (int i = 0; i < taps.window; ++i) weights[i + 1] = static_cast<float>(taps.weight[i]) / 256;
  const auto padded = std::make_shared<DeviceBuffer<float>>(upload<float>(weights, stream));
  const auto filter = shape.channels == 1 ? nppiFilterGaussAdvancedBorder_8u_C1R_Ctx
                                          : nppiFilterGaussAdvancedBorder_8u_C3R_Ctx;
  // For these rows, NPP 13.0's kernel for the replicated border makes misaligned stores, which end the
  // context.
  const bool would_fault = shape.channels == 3 && taps.window == 3 && shape.row_samples() % 8 == 4;
  const NppiSize size{shape.width, shape.height};
  const auto with_zeros = [&](int zeros) -> Call {
    return [=](const Operands& operands) {
      check_npp(filter(input_of(operands), shape.row_samples(), size, {0, 0}, output_of(operands),
                       shape.row_samples(), size, taps.window + 2 * zeros, padded->data() + 1 - zeros,
                       would_fault ? NPP_BORDER_MIRROR : NPP_BORDER_REPLICATE, context));
    };
  };
  // NPP 13.0's quick kernel for five grey taps gets every fourth row wrong. Seven, with a zero at each end,
  // are right.
  return {.call = with_zeros(0), .second_choice = with_zeros(1)};
}

}  // namespace photofinish::gpu
