// The input of an image case: --image or a generated scene, at the size, depth and batch that were asked for.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "app/images/user_frames.hpp"
#include "photofinish/photofinish.hpp"

namespace photofinish {

/// What the input buffer holds for each frame.
enum class Encoding : std::uint8_t { pixels, nv12, jpeg };

struct InputRules {
  std::vector<std::string> channels{"1", "3"};
  std::vector<std::string> depths{"8", "16", "32f"};
  Encoding encoding = Encoding::pixels;
  bool takes_batches = true;
  std::string name = "in";
};

inline InputRules encoded_as(Encoding encoding) { return {{"3"}, {"8"}, encoding}; }

struct ImageInput {
  ImageShape shape;  ///< Once it is decoded.
  Encoding encoding = Encoding::pixels;
  Buffer<std::uint8_t> input{};             ///< As bytes, whatever the depth.
  std::string path;                         ///< The value of --image.
  std::shared_ptr<const UserFrames> files;  ///< Null for the generated scene.
  double largest = 1;                       ///< The size of the largest sample of a float input.
  cv::Mat users_pixels;   ///< The first frame, at its own size. Empty for the generated scene.
  double file_bytes = 0;  ///< Of the user's JPEG files, for the whole batch.

  /// One frame of the buffer, as OpenCV takes it.
  [[nodiscard]] cv::Mat as_input(const std::uint8_t* frame) const;
};

/// Declares the size, --image, --channels, --depth and --batch, and the input buffer.
ImageInput declare_image(Case& c, const InputRules& rules);

/// OpenCV's own limits for a file, held for generated and rescaled images too, and for a whole batch. None if
/// it is within them.
std::optional<std::string> why_too_large(ImageShape shape);

inline Shape sides_of(ImageShape shape) {
  return {std::int64_t{shape.frames} * shape.height, shape.width, shape.channels};
}

template <class T>
Buffer<std::uint8_t> as_bytes(Buffer<T> buffer) {
  return {buffer.index, buffer.count * sizeof(T)};
}

}  // namespace photofinish
