// The user's images, as the input of a case.
#pragma once

#include <vector>

#include "app/images/image.hpp"

namespace photofinish {

struct UserFrames {
  /// The first has the most contrast, since a stream often opens with black. The rest follow it in their
  /// order.
  std::vector<UserImage> images;
  std::size_t found = 0;  ///< With those that were not read. It is 0 for a single image, which is no stream.
  std::vector<std::string> notes;

  /// Of the pixels of all frames that were read.
  [[nodiscard]] std::string hash() const;
  [[nodiscard]] int most_channels() const;
  /// Null if all have the size of the first.
  [[nodiscard]] const UserImage* of_another_size() const;
};

inline constexpr std::size_t most_stream_frames = 32;

struct FrameWishes {
  std::optional<Depth> depth;  ///< Given none, all take that of the deepest.
  std::size_t count = most_stream_frames;
  bool as_stored = false;

  auto operator<=>(const FrameWishes&) const = default;
};

/// For a value of --image. Throws a UsageError if there is no image at all.
UserFrames read_frames(const std::string& value, FrameWishes wishes);

/// Whether the value names raw video: files that end in .nv12 or .yuv.
bool names_raw_frames(const std::string& value, bool even_beside_images);
/// The first `count` frames of those. Each is a matrix of bytes, half as high again as the picture.
UserFrames read_raw_frames(const std::string& value, int width, int height, int count);

}  // namespace photofinish
