// An image read as aligned words, though its last bytes may not fill one.
#pragma once

#include <cstdint>

namespace photofinish::kernels {

/// Whole promises that they do, which saves an instruction or two for each word.
template <bool Whole = false>
class ImageWords {
 public:
  __device__ __forceinline__ ImageWords(const uint8_t* image, size_t bytes)
      : words_(reinterpret_cast<const uint32_t*>(image)), whole_(bytes / 4) {
    for (int i = 0; i < (Whole ? 0 : 3); ++i)
      last_ |= (i < bytes % 4 ? image[bytes / 4 * 4 + i] : 0) << 8 * i;
  }

  /// A word before or after the image may be asked for, and holds anything.
  __device__ __forceinline__ uint32_t operator[](unsigned nth) const {
    if (Whole) return __ldg(words_ + min(nth, whole_ - 1));
    return nth < whole_ ? __ldg(words_ + nth) : last_;
  }

 private:
  const uint32_t* words_;
  unsigned whole_;  ///< An image has at most 2^30 pixels, of 12 bytes.
  uint32_t last_ = 0;
};

}  // namespace photofinish::kernels
