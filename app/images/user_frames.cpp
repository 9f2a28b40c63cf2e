#include "app/images/user_frames.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <opencv2/core.hpp>

#include "app/images/image_list.hpp"
#include "app/support/hash.hpp"
#include "app/support/interrupt.hpp"
#include "app/support/text.hpp"
#include "photofinish/errors.hpp"

namespace photofinish {
namespace {

constexpr std::size_t most_pixel_bytes = std::size_t{512} << 20;
constexpr std::size_t most_named = 3;

std::string some_names(const std::vector<ImageSource>& sources) {
  std::vector<std::string> names;
  for (const ImageSource& source : std::span(sources).first(std::min(sources.size(), most_named)))
    names.push_back(source.name());
  if (sources.size() > names.size()) names.push_back(fmt::format("{} more", sources.size() - names.size()));
  return listed(names);
}

double contrast_of(const UserImage& image) {
  cv::Scalar mean;
  cv::Scalar deviation;
  cv::meanStdDev(image.pixels.reshape(1), mean, deviation);
  return deviation[0];
}

/// The files and pages that could not be read.
struct Damage {
  void attempt(const ImageSource& source, const std::function<void()>& read) {
    throw_if_interrupted();
    try {
      read();
    } catch (const UnreadableImage& error) {
      sources.push_back(source);
      if (!first) first = error;
    }
  }

  std::vector<ImageSource> sources;
  std::optional<UnreadableImage> first;
};

void read_the_first(const std::vector<std::filesystem::path>& files, const FrameWishes& wishes,
                    UserFrames& frames) {
  Damage damage;
  std::vector<ImageSource> pages;
  for (const std::filesystem::path& path : files)
    damage.attempt({path}, [&] { std::ranges::move(pages_of(path), std::back_inserter(pages)); });
  const std::size_t damaged_files = damage.sources.size();
  std::size_t bytes = 0;
  for (ImageSource& page : pages) {
    if (frames.images.size() == wishes.count || bytes > most_pixel_bytes) break;
    page.as_stored = wishes.as_stored;
    damage.attempt(page, [&] {
      bytes += shape_of(frames.images.emplace_back(read_image(page, wishes.depth)).pixels).bytes();
    });
  }
  frames.found = pages.size() - (damage.sources.size() - damaged_files);
  if (!damage.first) return;
  if (frames.images.empty()) throw UnreadableImage(*damage.first);
  frames.notes.push_back(fmt::format("passed over {}{}: {}", some_names(damage.sources),
                                     damage.sources.size() > 1 ? ". Of the first" : "", damage.first->why));
}

void bring_to_the_deepest(std::vector<UserImage>& images) {
  const auto depth_of = [](const UserImage& image) { return shape_of(image.pixels).depth; };
  const Depth deepest = depth_of(*std::ranges::max_element(images, {}, depth_of));
  for (UserImage& image : images) {
    if (depth_of(image) != deepest) image = read_image(image, deepest);
  }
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

UserFrames read_frames(const std::string& value, FrameWishes wishes) {
  if (!names_a_stream(value)) {
    std::vector<ImageSource> pages = pages_of(value);
    pages.front().as_stored = wishes.as_stored;
    if (pages.size() == 1) return {{read_image(pages[0], wishes.depth)}};
  }
  const ImageList list = names_a_stream(value) ? list_images(value) : ImageList{{value}};
  std::vector<ImageSource> others;
  others.reserve(list.others.size());
  for (const std::filesystem::path& path : list.others) others.push_back({path});
  if (list.images.empty()) {
    throw UsageError(
        fmt::format("--image names no image, {}; name files such as PNG, JPEG or TIFF, or their own folder",
                    others.empty() ? "since the folder is empty" : "only " + some_names(others)));
  }
  UserFrames frames;
  if (!others.empty()) {
    frames.notes.push_back(fmt::format("passed over {}, which {}", some_names(others),
                                       others.size() == 1 ? "is no image" : "are no images"));
  }
  read_the_first(list.images, wishes, frames);
  bring_to_the_deepest(frames.images);
  std::vector<double> contrasts(frames.images.size());
  std::ranges::transform(frames.images, contrasts.begin(), contrast_of);
  std::ranges::rotate(frames.images,
                      frames.images.begin() + (std::ranges::max_element(contrasts) - contrasts.begin()));
  return frames;
}

}  // namespace photofinish
