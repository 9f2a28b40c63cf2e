// nvJPEG, which is loaded only when a race needs it.
#include <dlfcn.h>
#include <fmt/format.h>
#include <nvjpeg.h>
#include <array>

#include "app/machine/gpu/cuda.hpp"
#include "app/machine/tool_libraries.hpp"
#include "app/workloads/libraries.hpp"

namespace photofinish::gpu {
namespace {

void* nvjpeg_library() {
  try {
    static void* const library = dlopen(find_nvjpeg(NVJPEG_VER_MAJOR).c_str(), RTLD_LAZY);
    return library;
  } catch (const UsageError& error) {
    throw Unavailable(error.what());
  }
}

#define NVJPEG(name) reinterpret_cast<decltype(&(name))>(dlsym(nvjpeg_library(), #name))

void check_nvjpeg(nvjpegStatus_t status,
                  const std::source_location& where = std::source_location::current()) {
  if (status != NVJPEG_STATUS_SUCCESS)
    throw CudaError(fmt::format("nvJPEG status {}", static_cast<int>(status)), where);
}

/// One back end, for one batch. It starts in its first call, so that those which are not used cost nothing.
class BatchDecoder {
 public:
  BatchDecoder(nvjpegBackend_t backend, std::vector<JpegFile> files, ImageShape shape)
      : backend_(backend), files_(std::move(files)), shape_(shape), outputs_(files_.size()) {
    for (const JpegFile& file : files_) {
      starts_.push_back(file.bytes.data());
      lengths_.push_back(file.bytes.size());
    }
  }

  void decode(std::uint8_t* out, cudaStream_t stream) {
    if (!state_) start();
    // The last batch may still be reading the library's own buffers.
    check(cudaStreamSynchronize(stream));
    for (std::size_t i = 0; i < outputs_.size(); ++i)
      outputs_[i] = {{out + i * shape_.bytes()}, {static_cast<std::size_t>(shape_.row_bytes())}};
    const nvjpegStatus_t status = decode_batched_(handle_.get(), state_.get(), starts_.data(),
                                                  lengths_.data(), outputs_.data(), stream);
    if (status == NVJPEG_STATUS_SUCCESS) return;
    if (backend_ == NVJPEG_BACKEND_DEFAULT) blame_a_file(stream);
    check_nvjpeg(status);
  }

 private:
  using State = std::unique_ptr<nvjpegJpegState, decltype(&nvjpegJpegStateDestroy)>;

  State make_state() {
    nvjpegJpegState_t state = nullptr;
    check_nvjpeg(NVJPEG(nvjpegJpegStateCreate)(handle_.get(), &state));
    return {state, NVJPEG(nvjpegJpegStateDestroy)};
  }

  void start() {
    nvjpegHandle_t handle = nullptr;
    check_nvjpeg(NVJPEG(nvjpegCreateEx)(backend_, nullptr, nullptr, NVJPEG_FLAGS_DEFAULT, &handle));
    handle_.reset(handle);
    refuse_unknown_colours();
    state_ = make_state();
    check_nvjpeg(
        NVJPEG(nvjpegDecodeBatchedInitialize)(handle, state_.get(), shape_.frames, 1, NVJPEG_OUTPUT_BGRI));
  }

  /// On a CMYK file, nvJPEG 13.0's batched decoder corrupts the heap.
  void refuse_unknown_colours() const {
    for (const JpegFile& file : files_) {
      int components = 0;
      nvjpegChromaSubsampling_t subsampling = NVJPEG_CSS_UNKNOWN;
      std::array<int, NVJPEG_MAX_COMPONENT> widths{};
      std::array<int, NVJPEG_MAX_COMPONENT> heights{};
      NVJPEG(nvjpegGetImageInfo)(handle_.get(), file.bytes.data(), file.bytes.size(), &components,
                                 &subsampling, widths.data(), heights.data());
      if ((components != 1 && components != 3) || subsampling == NVJPEG_CSS_UNKNOWN)
        throw Unavailable(fmt::format(
            "nvJPEG cannot decode {}: it is neither grey nor YCbCr with a usual subsampling", file.name));
    }
  }

  /// A batch fails as a whole, so its files are tried one by one.
  void blame_a_file(cudaStream_t stream) {
    const State state = make_state();
    for (std::size_t i = 0; i < files_.size(); ++i) {
      const nvjpegStatus_t status = NVJPEG(nvjpegDecode)(handle_.get(), state.get(), starts_[i], lengths_[i],
                                                         NVJPEG_OUTPUT_BGRI, &outputs_[i], stream);
      finish(stream);
      if (status == NVJPEG_STATUS_SUCCESS) continue;
      const bool is_damaged =
          status == NVJPEG_STATUS_BAD_JPEG || status == NVJPEG_STATUS_INCOMPLETE_BITSTREAM;
      throw Unavailable(fmt::format("nvJPEG cannot decode {}: {} (status {})", files_[i].name,
                                    is_damaged ? "it finds the file damaged" : "it lacks that kind of JPEG",
                                    static_cast<int>(status)));
    }
  }

  nvjpegBackend_t backend_;
  std::vector<JpegFile> files_;
  ImageShape shape_;
  std::vector<const std::uint8_t*> starts_;
  std::vector<std::size_t> lengths_;
  std::vector<nvjpegImage_t> outputs_;
  decltype(&nvjpegDecodeBatched) decode_batched_ = NVJPEG(nvjpegDecodeBatched);
  std::unique_ptr<nvjpegHandle, decltype(&nvjpegDestroy)> handle_{nullptr, NVJPEG(nvjpegDestroy)};
  State state_{nullptr, nullptr};
};

#undef NVJPEG

}  // namespace

std::vector<detail::Alternative> nvjpeg_decoders(const std::vector<JpegFile>& files, ImageShape shape,
                                                 photofinish::Buffer<std::uint8_t> out) {
  std::vector<detail::Alternative> decoders;
  for (const auto& [backend, name] : {std::pair(NVJPEG_BACKEND_DEFAULT, "the default back end"),
                                      {NVJPEG_BACKEND_GPU_HYBRID, "Huffman decoding on the card"},
                                      {NVJPEG_BACKEND_HARDWARE, "the card's JPEG engines"}}) {
    const auto decoder = std::make_shared<BatchDecoder>(backend, files, shape);
    decoders.push_back({name, [=](const Call& call) { decoder->decode(call[out], call.stream); }});
  }
  return decoders;
}

}  // namespace photofinish::gpu
