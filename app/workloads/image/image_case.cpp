#include "app/workloads/image/image_case.hpp"

#include <fmt/format.h>

#include <opencv2/core/utility.hpp>

#include "app/support/units.hpp"
#include "app/workloads/image/read_once.hpp"
#include "app/workloads/image/user_frames.hpp"
#include "kernels/image/tile_size.hpp"

namespace photofinish {
namespace {

Shape sides_of(ImageShape shape) { return {shape.height, shape.width, shape.channels}; }

template <class T>
Buffer<std::uint8_t> as_bytes(Buffer<T> buffer) {
  return {buffer.index, buffer.count * sizeof(T)};
}

void hold_to_the_limit(Case& c, ImageShape shape) {
  if (within_the_limit(shape)) return;
  c.too_large(fmt::format("an image of {}x{} is over the limit of 2^30 pixels, and 2^20 a side", shape.width,
                          shape.height));
}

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

/// From --size, or else the user's images' own.
std::array<int, 2> declare_size(Case& c, const UserFrames* frames) {
  if (frames == nullptr) return c.size(3840, 2160);
  const UserImage& first = frames->images.front();
  const UserImage* other = frames->of_another_size();
  if (other == nullptr) return c.size(first.pixels.cols, first.pixels.rows);
  if (const std::array size = c.size(0, 0); size[0] > 0) return size;
  throw UsageError(fmt::format("{} is {}x{} and {} is {}x{}; give --size WxH, and all are scaled to it",
                               first.name(), first.pixels.cols, first.pixels.rows, other->name(),
                               other->pixels.cols, other->pixels.rows));
}

void fill_from(const cv::Mat& image, ImageShape shape, void* samples) {
  fit_image(image, shape).copyTo(as_mat(static_cast<std::uint8_t*>(samples), shape));
}

void declare_stream(Case& c, const std::shared_ptr<const UserFrames>& frames, ImageShape shape) {
  FrameFiles files{.found = frames->found,
                   .fill = [=](std::size_t frame,
                               void* samples) { fill_from(frames->images[frame].pixels, shape, samples); },
                   .decode = [=](std::size_t frame) { decode_image(frames->images[frame]); }};
  std::ranges::transform(frames->images, std::back_inserter(files.names), &UserImage::name);
  c.comes_in_frames(std::move(files));
}

double largest_of(const UserFrames& frames) {
  double largest = 0;
  for (const UserImage& image : frames.images)
    largest = std::max(largest, cv::norm(image.pixels, cv::NORM_INF));
  return largest;
}

/// The threads of OpenCV 4.13's GaussianBlur write each other's rows, which shows when each has only a few.
/// Within one parallel loop, OpenCV runs all others serially.
detail::Function opencv_function(const Images& images, const OpenCvCall& opencv, cpu::Threads threads) {
  return [=](Call call) {
    const cv::Mat in = as_mat(call[images.input], images.shape);
    cv::Mat out = as_mat(call[images.output], images.out_shape);
    if (threads == cpu::Threads::all) return opencv(in, out);
    cv::parallel_for_({0, 1}, [&](const cv::Range&) { opencv(in, out); });
  };
}

}  // namespace

Images declare_input(Case& c, const std::vector<std::string>& channels,
                     const std::vector<std::string>& depths) {
  static const std::map<std::string, Depth> named{{"8", Depth::u8}, {"16", Depth::u16}, {"32f", Depth::f32}};
  const std::string path =
      c.file("image", "Your own image, in place of the generated scene; or a folder or list of frames");
  const std::string asked = c.param(
      "depth", depths.size() == 1 ? depths[0] : "",
      {.help = "The type of an image's samples; default: your image's own, or else 8", .choices = depths});
  const std::shared_ptr<const UserFrames> frames =
      path.empty()
          ? nullptr
          : read_once<read_frames>(path, asked.empty() ? std::nullopt : std::optional(named.at(asked)));
  const Depth depth =
      frames ? shape_of(frames->images.front().pixels).depth : named.at(asked.empty() ? "8" : asked);
  c.identify("depth", depth == Depth::u8 ? "" : depth_word(depth));
  const std::array size = declare_size(c, frames.get());
  const int own_channels = frames ? frames->most_channels() : 1;
  const int usual_channels = channels.size() == 1 ? std::stoi(channels[0]) : own_channels;
  const ImageShape shape{size[0], size[1],
                         c.param("channels", usual_channels, {.help = "Grey or colour", .choices = channels}),
                         depth};
  hold_to_the_limit(c, shape);
  if (frames) {
    c.identify("image_hash", frames->hash());
    note_conversions(c, *frames, shape.channels);
    if (frames->found > 0) declare_stream(c, frames, shape);
  }
  c.comes_in_frames();
  return with_sample(shape, [&]<class T>(T) {
    const auto fill = [=, seed = c.seed()](T* samples) {
      fill_from(frames ? frames->images.front().pixels : draw_scene(shape, seed), shape, samples);
    };
    return Images{.shape = shape,
                  .input = as_bytes(c.input<T>("in", sides_of(shape), fill)),
                  .largest = frames && is_float<T> ? largest_of(*frames) : 1,
                  .users_pixels = frames ? frames->images.front().pixels : cv::Mat()};
  });
}

void declare_output(Case& c, Images& images, ImageShape shape, bool in_planes) {
  hold_to_the_limit(c, shape);
  const Shape sides =
      in_planes ? Shape(std::int64_t{shape.channels} * shape.height, shape.width) : sides_of(shape);
  images.out_shape = shape;
  images.output = with_sample(shape, [&]<class T>(T) { return as_bytes(c.output<T>("out", sides)); });
}

Images declare_images(Case& c, const std::vector<std::string>& channels,
                      const std::function<ImageShape(ImageShape)>& out_shape_of) {
  Images images = declare_input(c, channels);
  declare_output(c, images, out_shape_of(images.shape));
  return images;
}

void allow_rounding(Case& c, const Images& images, double gain, double share) {
  if (images.out_shape.depth != Depth::f32) return;
  c.tolerance(share);
  c.typical(images.output, gain * images.largest / 10);
}

double level_that_splits(const cv::Mat& pixels) {
  const bool whole = pixels.depth() != CV_32F;
  const double half = half_of_white(shape_of(pixels));
  const cv::Mat samples = pixels.reshape(1);
  const double share_above = cv::mean(samples > half)[0] / 255;
  if (share_above >= 0.01 && share_above <= 0.99) return half;
  const double mean = cv::mean(samples)[0];
  return whole ? std::min(std::floor(mean), white_of(shape_of(pixels)) - 1) : static_cast<float>(mean);
}

int declare_window(Case& c, int default_window, int least, int most) {
  const int window = c.param("window", default_window,
                             {"The filter's width and height, an odd number", 1.0 * least, 1.0 * most, true});
  c.reach(window / 2);
  return window;
}

void accept_kernels(Case& c, const Images& images, const std::vector<KernelArgument>& more) {
  for (const bool with_channels : {true, false}) {
    std::vector<KernelArgument> arguments{
        images.input, images.output, {"width", images.shape.width}, {"height", images.shape.height}};
    if (with_channels) arguments.emplace_back("channels", images.shape.channels);
    arguments.insert(arguments.end(), more.begin(), more.end());
    if (with_channels || images.out_shape.channels == 1) c.kernel_parameters(arguments);
  }
}

void accept_filter_kernels(Case& c, const Images& images, const std::vector<float>& taps, int window) {
  accept_kernels(c, images, {{"taps", taps}, {"window", window}});
  accept_kernels(c, images, {{"window", window}, {"taps", taps}});
}

void check_loosely(Setup& setup, ImageShape out_shape, int allowed, int border) {
  if (std::min(out_shape.width, out_shape.height) <= 2 * border)
    throw Unavailable("its border rule differs from OpenCV's, and this image is all border");
  const double limit = out_shape.depth == Depth::f32 ? 1e-4 * std::max(allowed, 1) : allowed;
  setup.tolerance(limit, border);
  setup.note((limit > 0 ? fmt::format("checked to within {:g} of OpenCV", limit) : "checked exactly") +
             (border > 0 ? fmt::format(", but for a border of {}, where its rule differs", border) : ""));
}

void require_tile_fits(std::size_t bytes) {
  constexpr std::size_t limit = kernels::most_tile_bytes;
  if (bytes > limit) {
    throw Unavailable(
        fmt::format("{} bytes of shared memory, the limit is {}", format_count(bytes), format_count(limit)));
  }
}

void require_window_tile_fits(kernels::PlainLaunch launch, int radius_x, int radius_y, int channels,
                              std::size_t sample_bytes) {
  if (launch.tiled)
    require_tile_fits(
        kernels::window_tile(launch.block, radius_x * channels, radius_y, static_cast<int>(sample_bytes))
            .bytes);
}

void rows::opencv(Case& c, const Images& images, const char* summary, const OpenCvCall& call,
                  int safe_thread_rows) {
  c.answer([=](Setup&) { return opencv_function(images, call, cpu::Threads::one); });
  const auto set_up = [=](Setup& setup) {
    const bool races =
        cv::getNumThreads() > 1 && images.shape.height < safe_thread_rows * cv::getNumThreads();
    if (races) {
      setup.note("on one thread, since its threads race when each has so few rows");
    } else {
      setup.fallback(opencv_function(images, call, cpu::Threads::one));
    }
    return opencv_function(images, call, races ? cpu::Threads::one : cpu::Threads::all);
  };
  c.cpu("opencv", set_up).library().summary(summary);
}

}  // namespace photofinish
