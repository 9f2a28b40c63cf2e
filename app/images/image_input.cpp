#include "app/images/image_input.hpp"

#include <fmt/format.h>

#include <map>
#include <opencv2/imgproc.hpp>

#include "app/images/encoded.hpp"
#include "app/images/read_once.hpp"
#include "app/support/text.hpp"
#include "operators/nv12.hpp"

namespace photofinish {
namespace {

constexpr int largest_batch = 4096;

/// Of each kind, the first file's conversion stands for the others'.
void note_conversions(Case& c, const UserFrames& frames, int channels) {
  std::vector<std::string> depths;
  std::vector<std::string> colours;
  for (const UserImage& image : frames.images) {
    if (image.conversion) depths.push_back(image.name() + ": " + *image.conversion);
    if (channels != image.pixels.channels())
      colours.push_back(image.name() + ": converted from " +
                        (channels == 1 ? "colour to grey" : "grey to colour"));
  }
  for (const std::string& note : frames.notes) c.note(note);
  for (const std::vector<std::string>& notes : {depths, colours}) {
    if (notes.empty()) continue;
    c.note(notes.front() +
           (notes.size() > 1 ? fmt::format(". Likewise {} more, each by itself", notes.size() - 1) : ""));
  }
}

/// From --size, or else the images' own, rounded down to a multiple of `unit`. They are rescaled to it.
std::array<int, 2> declare_size(Case& c, const UserFrames* frames, int unit) {
  if (frames == nullptr) return c.size(3840, 2160);
  const UserImage& first = frames->images.front();
  const UserImage* other = frames->of_another_size();
  const auto cut = [&](int side) { return std::max(unit, side / unit * unit); };
  if (other == nullptr) return c.size(cut(first.pixels.cols), cut(first.pixels.rows));
  if (const std::array size = c.size(0, 0); size[0] > 0) return size;
  throw UsageError(fmt::format("{} is {}x{} and {} is {}x{}; give --size WxH, and all are scaled to it",
                               first.name(), first.pixels.cols, first.pixels.rows, other->name(),
                               other->pixels.cols, other->pixels.rows));
}

std::array<int, 2> declare_raw_size(Case& c, Encoding encoding) {
  if (encoding != Encoding::nv12)
    throw UsageError("raw frames are for the workload nv12, or a pipeline that begins with it");
  if (const std::array size = c.size(0, 0); size[0] > 0) return size;
  throw UsageError("a raw file does not say how large its frames are; give --size, such as 1080p");
}

int declare_batch(Case& c) {
  const int frames = c.param(
      "batch", 1, {"Frames in one call, each different; a list or a range is a sweep", 1, largest_batch});
  if (frames == 1) c.identify("batch", "");
  c.batch(frames);
  return frames;
}

/// Shifted right with wrap-around, by pairs of pixels, which keeps an NV12 frame's U and V together.
cv::Mat rolled(const cv::Mat& image, std::size_t pairs) {
  const auto columns = static_cast<int>(2 * pairs % image.cols);
  if (columns == 0) return image;
  cv::Mat moved;
  cv::hconcat(image.colRange(image.cols - columns, image.cols), image.colRange(0, image.cols - columns),
              moved);
  return moved;
}

/// Makes the frames of a batch or a stream. Where there are too few files, they come round again, moved
/// aside.
struct FrameMaker {
  [[nodiscard]] cv::Mat operator()(std::size_t frame) const {
    const std::size_t count = im.files ? im.files->images.size() : 1;
    cv::Mat pixels = im.files ? im.files->images[frame % count].pixels : draw_scene(im.shape, seed + frame);
    if (!is_raw) pixels = fit_image(pixels, im.shape);
    if (!is_raw && im.encoding == Encoding::nv12) pixels = to_nv12(pixels);
    return im.files ? rolled(pixels, frame / count) : pixels;
  }

  void write(std::size_t frame, void* samples) const {
    (*this)(frame).copyTo(im.as_input(static_cast<std::uint8_t*>(samples)));
  }

  ImageInput im;
  bool is_raw;
  std::uint64_t seed;
};

Buffer<std::uint8_t> declare_frames(Case& c, const std::string& name, const FrameMaker& frames) {
  const ImageShape shape = frames.im.shape;
  const bool is_nv12 = frames.im.encoding == Encoding::nv12;
  const Shape sides =
      is_nv12 ? Shape(std::int64_t{shape.frames} * (shape.height / 2) * 3, shape.width) : sides_of(shape);
  return with_sample(shape, [&]<class T>(T) {
    return as_bytes(c.input<T>(name, sides, [=](T* samples) {
      for (int i = 0; i < shape.frames; ++i)
        frames.write(i, samples + i * (is_nv12 ? nv12_bytes(shape) : shape.samples()));
    }));
  });
}

void declare_jpeg_files(Case& c, const FrameMaker& frames, ImageInput& im) {
  constexpr int longest_side = 65500;
  const ImageShape shape = im.shape;
  const bool fits = std::max(shape.width, shape.height) <= longest_side && !why_too_large(shape);
  if (!fits) c.too_large(why_too_large(shape).value_or("a JPEG file has at most 65,500 pixels a side"));
  // The generated scene is encoded only when it is needed. It takes far less than this.
  std::size_t longest =
      im.files ? 0 : 2048 + round_up<std::size_t>(shape.width, 16) * round_up(shape.height, 16);
  const auto files = std::make_shared<std::vector<std::vector<std::uint8_t>>>();
  for (std::size_t i = 0;
       fits && im.files && i < std::min<std::size_t>(shape.frames, im.files->images.size()); ++i) {
    std::vector<std::uint8_t>& file = files->emplace_back(own_jpeg(im.files->images[i], shape));
    if (file.empty()) {
      file = to_jpeg(frames(i));
      c.note(fmt::format("what was no JPEG file of {}x{} is encoded anew, at quality {}", shape.width,
                         shape.height, jpeg_quality));
    }
    longest = std::max(longest, file.size());
  }
  for (int i = 0; i < shape.frames && !files->empty(); ++i)
    im.file_bytes += static_cast<double>((*files)[i % files->size()].size());
  const std::size_t slot = jpeg_header_bytes + round_up<std::size_t>(longest, 16);
  im.input = c.input<std::uint8_t>("in", {shape.frames, slot}, [=](std::uint8_t* slots) {
    for (int i = 0; i < shape.frames; ++i) {
      const std::vector<std::uint8_t> file =
          files->empty() ? to_jpeg(frames(i)) : (*files)[i % files->size()];
      if (file.size() > longest) throw std::length_error("the generated scene does not fit its slot");
      put_jpeg(file, slots + i * slot);
    }
  });
  c.decodes();
}

void declare_stream(Case& c, const FrameMaker& frames, std::size_t input) {
  const std::shared_ptr<const UserFrames> files = frames.im.files;
  FrameFiles stream{.found = files->found,
                    .fill = [=](std::size_t frame, void* samples) { frames.write(frame, samples); },
                    .decode = [=](std::size_t frame) { decode_image(files->images[frame]); },
                    .input = input};
  std::ranges::transform(files->images, std::back_inserter(stream.names), &UserImage::name);
  c.comes_in_frames(std::move(stream));
}

void note_the_batch(Case& c, const ImageInput& im) {
  const std::size_t read = im.files->images.size();
  const auto batch = static_cast<std::size_t>(im.shape.frames);
  if (batch > read) {
    c.note(fmt::format("to fill a batch, {} repeated{}",
                       read == 1 ? "the one frame is" : fmt::format("the {} frames are", read),
                       im.encoding == Encoding::jpeg ? "" : ", moved aside each time"));
  } else if (batch < im.files->found) {
    c.note(fmt::format("the race takes {} of the {} frames; --batch takes more", batch, im.files->found));
  }
}

void declare_what_the_files_are(Case& c, const FrameMaker& frames, ImageInput& im) {
  const UserFrames& files = *im.files;
  im.users_pixels = files.images.front().pixels;
  if (frames.is_raw) {
    im.users_pixels.release();
    cv::cvtColor(files.images.front().pixels, im.users_pixels, cv::COLOR_YUV2BGR_NV12);
  } else {
    note_conversions(c, files, im.shape.channels);
  }
  if (im.shape.depth == Depth::f32) {
    im.largest = 0;
    for (const UserImage& image : files.images)
      im.largest = std::max(im.largest, cv::norm(image.pixels, cv::NORM_INF));
  }
  c.identify("image_hash", files.hash());
  const bool is_a_stream =
      files.found > 0 && im.shape.frames == 1 && !frames.is_raw && im.encoding != Encoding::jpeg;
  is_a_stream ? declare_stream(c, frames, im.input.index) : note_the_batch(c, im);
}

}  // namespace

cv::Mat ImageInput::as_input(const std::uint8_t* frame) const {
  if (encoding == Encoding::nv12) return as_mat(frame, {shape.width, shape.height / 2 * 3, 1});
  if (encoding == Encoding::pixels) return as_mat(frame, shape);
  const std::span<const std::uint8_t> file = jpeg_in(frame);
  return as_mat(file.data(), {static_cast<int>(file.size()), 1, 1});
}

std::optional<std::string> why_too_large(ImageShape shape) {
  const double pixels = 1.0 * shape.width * shape.height;
  if (std::max(shape.width, shape.height) > 1 << 20 || pixels > 1 << 30)
    return fmt::format("an image of {}x{} is over the limit of 2^30 pixels, and 2^20 a side", shape.width,
                       shape.height);
  if (shape.frames > 1 && (shape.frames * pixels > 1 << 30 || shape.height > 65535))
    return fmt::format(
        "a batch of {} frames of {}x{} is over the limit of 2^30 pixels in all, and 65,535 rows a frame",
        shape.frames, shape.width, shape.height);
  return std::nullopt;
}

ImageInput declare_image(Case& c, const InputRules& rules) {
  static const std::map<std::string, Depth> named{{"8", Depth::u8}, {"16", Depth::u16}, {"32f", Depth::f32}};
  ImageInput im{
      .encoding = rules.encoding,
      .path =
          c.file("image", "Your own image, in place of the generated scene; or a folder or list of frames")};
  const std::string asked =
      c.param("depth", rules.depths.size() == 1 ? rules.depths[0] : "",
              {.help = "The type of an image's samples; default: your image's own, or else 8",
               .choices = rules.depths});
  const int batch = rules.takes_batches ? declare_batch(c) : 1;
  const bool is_raw = names_raw_frames(im.path, rules.encoding == Encoding::nv12);
  const int unit = rules.encoding == Encoding::nv12 ? 2 : 1;
  if (!im.path.empty() && !is_raw)
    im.files = read_once<read_frames>(
        im.path,
        FrameWishes{asked.empty() ? std::nullopt : std::optional(named.at(asked)),
                    std::max<std::size_t>(batch, most_stream_frames), rules.encoding == Encoding::jpeg});
  const Depth depth =
      im.files ? shape_of(im.files->images.front().pixels).depth : named.at(asked.empty() ? "8" : asked);
  c.identify("depth", depth == Depth::u8 ? "" : depth_word(depth));

  const auto [width, height] =
      is_raw ? declare_raw_size(c, rules.encoding) : declare_size(c, im.files.get(), unit);
  if (width % unit != 0 || height % unit != 0)
    throw UsageError(
        fmt::format("an NV12 frame has even sides, and {}x{} has not; change --size", width, height));
  const int own_channels = im.files ? im.files->most_channels() : 1;
  const int usual_channels = rules.channels.size() == 1 ? std::stoi(rules.channels[0]) : own_channels;
  im.shape = {width, height,
              c.param("channels", usual_channels, {.help = "Grey or colour", .choices = rules.channels}),
              depth, batch};
  if (const auto why = why_too_large(im.shape)) {
    c.too_large(*why);
  } else if (is_raw) {
    im.files = read_once<read_raw_frames>(im.path, width, height, batch);
  }

  const FrameMaker frames{im, is_raw, c.seed()};
  if (rules.encoding == Encoding::jpeg) {
    declare_jpeg_files(c, frames, im);
  } else {
    im.input = declare_frames(c, rules.name, frames);
  }
  c.comes_in_frames();
  if (im.files) declare_what_the_files_are(c, frames, im);
  return im;
}

}  // namespace photofinish
