#include "app/workloads/image/user_frames.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <opencv2/core.hpp>

#include "app/support/hash.hpp"
#include "app/support/interrupt.hpp"
#include "app/support/text.hpp"
#include "app/workloads/image/image_list.hpp"
#include "photofinish/errors.hpp"

namespace photofinish {
namespace {

constexpr std::size_t most_frames = 32;
constexpr std::size_t most_pixel_bytes = std::size_t{512} << 20;
constexpr std::size_t most_named = 3;

std::string some_names(const std::vector<std::filesystem::path>& paths) {
  std::vector<std::string> names;
  for (const auto& path : std::span(paths).first(std::min(paths.size(), most_named)))
    names.push_back(path.filename());
  if (paths.size() > names.size()) names.push_back(fmt::format("{} more", paths.size() - names.size()));
  return listed(names);
}

double contrast_of(const UserImage& image) {
  cv::Scalar mean;
  cv::Scalar deviation;
  cv::meanStdDev(image.pixels.reshape(1), mean, deviation);
  return deviation[0];
}

void read_the_first(const ImageList& list, Depth depth, UserFrames& frames) {
  std::vector<std::filesystem::path> damaged;
  std::string first_damage;
  std::size_t bytes = 0;
  for (const std::filesystem::path& path : list.images) {
    throw_if_interrupted();
    if (frames.images.size() == most_frames || bytes > most_pixel_bytes) break;
    try {
      bytes += shape_of(frames.images.emplace_back(read_image(path, depth)).pixels).bytes();
    } catch (const UsageError& error) {
      if (damaged.empty()) first_damage = error.what();
      damaged.push_back(path);
    }
  }
  if (frames.images.empty()) throw UsageError(first_damage);
  frames.found = list.images.size() - damaged.size();
  if (damaged.empty()) return;
  // The results hold no more of a path than the file's name.
  const std::string why = first_damage.substr(first_damage.rfind("': ") + 3);
  frames.notes.push_back(fmt::format("passed over {}{}: {}", some_names(damaged),
                                     damaged.size() > 1 ? ". Of the first" : "", why));
}

}  // namespace

std::string UserFrames::hash() const {
  std::string all;
  for (const UserImage& image : images) all += image.hash;
  return found == 0 ? all : content_hash(all);
}

int UserFrames::most_channels() const {
  return std::ranges::any_of(images, [](const UserImage& image) { return image.pixels.channels() > 1; }) ? 3
                                                                                                         : 1;
}

const UserImage* UserFrames::of_another_size() const {
  const auto other = std::ranges::find_if(
      images, [&](const UserImage& image) { return image.pixels.size() != images.front().pixels.size(); });
  return other == images.end() ? nullptr : &*other;
}

UserFrames read_frames(const std::string& value, Depth depth) {
  if (!names_a_stream(value)) return {{read_image(value, depth)}};
  const ImageList list = list_images(value);
  if (list.images.empty()) {
    throw UsageError(
        fmt::format("--image names no image, {}; name files such as PNG, JPEG or TIFF, or their own folder",
                    list.others.empty() ? "since the folder is empty" : "only " + some_names(list.others)));
  }
  UserFrames frames;
  if (!list.others.empty()) {
    frames.notes.push_back(fmt::format("passed over {}, which {}", some_names(list.others),
                                       list.others.size() == 1 ? "is no image" : "are no images"));
  }
  read_the_first(list, depth, frames);
  std::vector<double> contrasts(frames.images.size());
  std::ranges::transform(frames.images, contrasts.begin(), contrast_of);
  std::ranges::rotate(frames.images,
                      frames.images.begin() + (std::ranges::max_element(contrasts) - contrasts.begin()));
  return frames;
}

}  // namespace photofinish
