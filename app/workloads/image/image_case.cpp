#include "app/workloads/image/image_case.hpp"

#include <fmt/format.h>
#include <opencv2/core/utility.hpp>

#include "app/support/units.hpp"
#include "cpu/threads.hpp"
#include "kernels/image/tile_size.hpp"

namespace photofinish {
namespace {

double samples_of(ImageShape shape) { return 1.0 * shape.width * shape.height * shape.channels; }

/// The threads of OpenCV 4.13's GaussianBlur write each other's rows, which shows when each has only a few.
/// Within one parallel loop, OpenCV runs all others serially.
void on_one_thread(const OpenCvCall& call, const cv::Mat& in, cv::Mat& out) {
  cv::parallel_for_({0, 1}, [&](const cv::Range&) { call(in, out); });
}

/// OpenCV's own limits for a file, held for generated and rescaled images too.
std::optional<std::string> over_limit(ImageShape shape) {
  if (std::max(shape.width, shape.height) <= 1 << 20 && 1.0 * shape.width * shape.height <= 1 << 30)
    return std::nullopt;
  return fmt::format("an image of {}x{} is over the limit of 2^30 pixels, and 2^20 a side", shape.width,
                     shape.height);
}

KernelForm form_of(ImageShape in, ImageShape out) {
  KernelForm form{.element = "unsigned char",
                  .signatures = {{"in", "out", "width", "height", "channels"}},
                  .numbers = {{"width", in.width}, {"height", in.height}, {"channels", in.channels}},
                  .outputs = {out.width, out.height}};
  if (out.channels == 1) form.signatures.push_back({"in", "out", "width", "height"});
  return form;
}

LoadedCase load(const Request& request, const ImageOperation& operation,
                const std::function<std::vector<Variant>(const cv::Mat&)>& variants) {
  const cv::Mat input =
      request.image ? fit_image(request.image->pixels, operation.in) : draw_scene(operation.in, request.seed);
  cv::Mat reference(operation.out.height, operation.out.width, CV_8UC(operation.out.channels));
  on_one_thread(OpenCvCall(operation.opencv), input, reference);  // A copy, whose buffers go with it.
  const double in = samples_of(operation.in);
  const double out = samples_of(operation.out);
  return {
      .job = {.inputs = {{reinterpret_cast<const std::byte*>(input.data), operation.in.samples()}},
              .output_bytes = operation.out.samples(),
              .work = {operation.sample_flops * out, std::round(operation.input_reads * in) + out},
              .frames = true,
              .operations = operation.sample_operations * std::max(in, out),
              .poison = [reference, kept = input](Bytes output) { poison_image(reference, output); },
              .judge = image_judge(reference, {.levels = operation.tolerance}),
              .variants = variants(reference)},
      .save_inputs = [input](const std::filesystem::path& folder) { save_png(folder / "input.png", input); },
      .save_output =
          [shape = operation.out](const std::filesystem::path& path, ConstBytes output) {
            save_png(path.string() + ".png", as_mat(view_as<const std::uint8_t>(output).data(), shape));
          },
      .thumbnails = [=] { return Thumbnails{thumbnail_of(input), thumbnail_of(reference)}; },
      .answer_key =
          [=](std::optional<double> levels) {
            return image_key(reference, static_cast<int>(levels.value_or(1)));
          }};
}

}  // namespace

ImageShape input_shape(const Request& request) {
  ImageShape shape = request.image ? shape_of(request.image->pixels) : ImageShape{3840, 2160, 1};
  if (request.size) shape = {request.size->at(0), request.size->at(1), shape.channels};
  shape.channels = request.channels.value_or(shape.channels);
  return shape;
}

Case plan_image_case(const Request& request, const ImageOperation& operation,
                     const std::function<std::vector<Variant>(const cv::Mat&)>& variants) {
  const double in = samples_of(operation.in);
  const double out = samples_of(operation.out);
  const double scratch = operation.sample_scratch_bytes * in;
  Case result{.params = operation.params,
              .footprint = {.operands = in + out, .scratch = scratch, .reference = out + scratch},
              .over_limit = over_limit(in < out ? operation.out : operation.in),
              .load = [=] { return load(request, operation, variants); },
              .form = form_of(operation.in, operation.out)};
  result.params.size = fmt::format("{}x{}", operation.in.width, operation.in.height);
  result.params.channels = operation.in.channels;
  if (request.image) {
    result.image = request.image->name;
    result.params.image_hash = request.image->hash;
  }
  return result;
}

Runner opencv_runner(const ImageProblem& problem) {
  const OpenCvCall& call = problem.opencv;
  const ImageShape in = problem.in;
  const ImageShape out = problem.out;
  const auto on = [&](cpu::Threads threads) -> Call {
    return [=](Pixels pixels) {
      const cv::Mat input = as_mat(pixels.in.data(), in);
      cv::Mat output = as_mat(pixels.out.data(), out);
      if (threads == cpu::Threads::one) return on_one_thread(call, input, output);
      call(input, output);
    };
  };
  if (cv::getNumThreads() > 1 && in.height < problem.safe_thread_rows * cv::getNumThreads()) {
    return {.call = on(cpu::Threads::one),
            .note = "on one thread, since its threads race when each has so few rows"};
  }
  return {.call = on(cpu::Threads::all), .second_choice = on(cpu::Threads::one)};
}

Runner checked_loosely(Runner runner, const ImageProblem& problem, ImageTolerance tolerance) {
  runner.judge = image_judge(problem.reference, tolerance);
  std::string note = tolerance.levels > 0 ? fmt::format("checked to within {} of OpenCV", tolerance.levels)
                                          : "checked exactly";
  if (tolerance.margin > 0)
    note += fmt::format(", but for a border of {}, where its rule differs", tolerance.margin);
  runner.note = note;
  return runner;
}

void require_tile_fits(std::size_t bytes) {
  constexpr std::size_t limit = std::size_t{48} << 10;
  if (bytes > limit) {
    throw Unavailable(
        fmt::format("{} bytes of shared memory, the limit is {}", format_count(bytes), format_count(limit)));
  }
}

void require_window_tile_fits(kernels::PlainLaunch launch, int radius_x, int radius_y, int channels,
                              std::size_t sample_bytes) {
  if (launch.tiled)
    require_tile_fits(sample_bytes * kernels::tile_samples(launch.block, radius_x, radius_y, channels));
}

}  // namespace photofinish
