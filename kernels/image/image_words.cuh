// An image read as aligned words, though its last bytes may not fill one, and a frame of a batch may begin
// inside one.
#pragma once

#include <cstdint>

namespace photofinish::kernels {

/// Whole promises whole words at both ends, which saves an instruction or two for each word.
template <bool Whole = false>
class ImageWords {
 public:
  __device__ __forceinline__ ImageWords(const uint8_t* image, size_t bytes)
      : skew_(Whole ? 0 : reinterpret_cast<size_t>(image) % 4),
        words_(reinterpret_cast<const uint32_t*>(image - skew_)),
        whole_((skew_ + bytes) / 4) {
    const auto* rest = reinterpret_cast<const uint8_t*>(words_ + whole_);
    for (int i = 0; i < (Whole ? 0 : 3); ++i) last_ |= (rest + i < image + bytes ? rest[i] : 0) << 8 * i;
  }

  /// The bytes of word 0 that lie before the image.
  __device__ __forceinline__ unsigned skew() const { return skew_; }

  /// A word before or after the image may be asked for, and holds anything.
  __device__ __forceinline__ uint32_t operator[](unsigned nth) const {
    if (Whole) return __ldg(words_ + min(nth, whole_ - 1));
    return nth < whole_ ? __ldg(words_ + nth) : last_;
  }

  __device__ __forceinline__ const uint32_t* unchecked(unsigned nth) const { return words_ + nth; }

 private:
  unsigned skew_;
  const uint32_t* words_;
  unsigned whole_;  ///< An image has at most 2^30 pixels, of 12 bytes.
  uint32_t last_ = 0;
};

}  // namespace photofinish::kernels
