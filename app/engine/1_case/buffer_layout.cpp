#include "app/engine/1_case/buffer_layout.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "app/engine/1_case/answer.hpp"
#include "app/machine/host_side.hpp"
#include "operators/shapes.hpp"

namespace photofinish {
namespace {

using Values = std::vector<std::byte>;
using detail::Role;

void reshape(BufferSpec& buffer, std::vector<std::int64_t> sides) {
  buffer.count = std::accumulate(sides.begin(), sides.end(), std::size_t{1}, std::multiplies());
  buffer.sides = std::move(sides);
}

Pixel pixel_of(const BufferSpec& image, const BufferLayout& buffer_layout) {
  return image.is_written() ? buffer_layout.output : buffer_layout.input;
}

void set_pixel_type(BufferSpec& image, Pixel pixel) {
  if (pixel == Pixel::i32 || pixel == Pixel::f32) {
    image.element = pixel == Pixel::i32 ? ElementType::i32 : ElementType::f32;
    image.element_bytes = 4;
  }
  if (pixel >= Pixel::rgba && image.sides[2] == 3) reshape(image, {image.sides[0], image.sides[1], 4});
}

/// Maps a sample to its index in the kernel's layout.
struct SampleIndexer {
  SampleIndexer(const BufferSpec& image, const BufferSpec& laid_out, const BufferLayout& buffer_layout)
      : channels(image.sides[2]),
        kernel_channels(laid_out.sides[2]),
        red_first(kernel_channels == 4 ? pixel_of(image, buffer_layout) == Pixel::rgba : buffer_layout.rgb) {}

  std::size_t operator[](std::size_t sample) const {
    const std::size_t channel = sample % channels;
    return sample / channels * kernel_channels + (red_first ? channels - 1 - channel : channel);
  }

  std::size_t channels;
  std::size_t kernel_channels;
  bool red_first;
};

Values converted(ConstBytes values, ElementType from, ElementType to) {
  if (from == to) return {values.begin(), values.end()};
  const auto convert = [&]<class From, class To>(From, To) {
    Values bytes(values.size() / sizeof(From) * sizeof(To));
    std::ranges::transform(view_as<const From>(values), view_as<To>(Bytes(bytes)).begin(),
                           [](From value) { return static_cast<To>(value); });
    return bytes;
  };
  if (from == ElementType::f32) return to == ElementType::i32 ? convert(0.0F, 0) : convert(0.0F, 0.0);
  return from == ElementType::i32 ? convert(0, 0.0F) : convert(0.0, 0.0F);
}

Values to_kernel_layout(const BufferSpec& buffer, const BufferSpec& laid_out,
                        const BufferLayout& buffer_layout, ConstBytes values) {
  if (!BufferShape(buffer).is_image || values.empty())
    return converted(values, buffer.element, laid_out.element);
  Values bytes(laid_out.bytes(), std::byte{0xff});  // Unwritten bytes are opaque alpha.
  const SampleIndexer places(buffer, laid_out, buffer_layout);
  with_element_type(laid_out.element, [&]<class T>(T) {
    const std::span<T> samples = view_as<T>(Bytes(bytes));
    for (std::size_t i = 0; i < values.size(); ++i)
      samples[places[i]] = static_cast<T>(std::to_integer<int>(values[i]));
  });
  return bytes;
}

/// Rounded and saturated, as OpenCV would. A NaN or a huge value counts as never written.
Values pixels_from_kernel_layout(const BufferSpec& image, const BufferSpec& laid_out,
                                 const BufferLayout& buffer_layout, ConstBytes right, ConstBytes found) {
  Values levels(image.bytes());
  poison(image, right, levels);
  const SampleIndexer places(image, laid_out, buffer_layout);
  with_element_type(laid_out.element, [&]<class T>(T) {
    for (std::size_t i = 0; i < levels.size(); ++i) {
      const auto level = static_cast<double>(view_as<const T>(found)[places[i]]);
      if (std::abs(level) < 1e6) levels[i] = static_cast<std::byte>(std::clamp(std::lrint(level), 0L, 255L));
    }
  });
  return levels;
}

Values transposed_copy(const BufferSpec& matrix, ConstBytes values) {
  const BufferShape layout(matrix);
  const std::size_t size = matrix.element_bytes;
  Values bytes(values.size());
  for (std::int64_t i = 0; i < layout.values(); ++i)
    std::memcpy(&bytes[(layout.x(i) * layout.height + layout.y(i)) * size], &values[i * size], size);
  return bytes;
}

}  // namespace

bool has_pixels(const DeclaredCase& declared) {
  return std::ranges::all_of(declared.buffers,
                             [](const BufferSpec& each) { return BufferShape(each).is_image; });
}

bool has_plain_floats(const DeclaredCase& declared) {
  return !declared.users_code && std::ranges::all_of(declared.buffers, [](const BufferSpec& each) {
    return each.element == ElementType::f32 && each.sides.size() < 3;
  });
}

bool is_reduction(const DeclaredCase& declared) {
  const std::vector<BufferSpec>& buffers = declared.buffers;
  return buffers.size() == 2 && buffers[0].role == Role::input && buffers[1].role == Role::output &&
         buffers[1].element == ElementType::f32 && buffers[1].sides == std::vector<std::int64_t>{1};
}

std::optional<std::size_t> in_place_input(const DeclaredCase& declared) {
  const std::vector<BufferSpec>& buffers = declared.buffers;
  const std::size_t output = declared.first_output();
  const bool alike = output >= 2 && buffers[output].role == Role::output &&
                     buffers[output].sides.size() == 1 &&
                     buffers[output].sides == buffers[output - 1].sides &&
                     buffers[output].element == buffers[output - 1].element;
  return alike ? std::optional(output - 1) : std::nullopt;
}

std::vector<std::size_t> transposable(const DeclaredCase& declared) {
  std::vector<std::size_t> matrices;
  for (std::size_t i = 0; i < declared.buffers.size(); ++i) {
    if (declared.buffers[i].role == Role::input && declared.buffers[i].sides.size() == 2)
      matrices.push_back(i);
  }
  return matrices.size() > 1 ? matrices : std::vector<std::size_t>();
}

std::vector<BufferSpec> laid_out_buffers(const DeclaredCase& declared, const BufferLayout& buffer_layout) {
  std::vector<BufferSpec> buffers = declared.buffers;
  for (BufferSpec& buffer : buffers) {
    if (BufferShape(buffer).is_image) set_pixel_type(buffer, pixel_of(buffer, buffer_layout));
    if (buffer_layout.numbers == Numbers::as_declared) continue;
    buffer.element = buffer_layout.numbers == Numbers::i32 ? ElementType::i32 : ElementType::f64;
    buffer.element_bytes = buffer_layout.numbers == Numbers::i32 ? 4 : 8;
  }
  BufferSpec& output = buffers[declared.first_output()];
  output.finite_poison = buffer_layout.start == Start::finite;
  if (buffer_layout.start == Start::last_input) output.role = Role::in_out;
  if (buffer_layout.uses_up_input) buffers[0].role = Role::in_out;
  for (const std::size_t i : buffer_layout.transposed ? transposable(declared) : std::vector<std::size_t>()) {
    BufferSpec copy = buffers[i];
    copy.name += 't';
    std::ranges::reverse(copy.sides);
    buffers.push_back(copy);
  }
  return buffers;
}

/// Integers so small that float sums and products are exact.
const LoadedCase& LaidOutCase::on_whole_numbers() {
  whole_declared_ = original_.declared.redeclared(original_.declared.size, {});  // For a fresh judge.
  whole_declared_.params = original_.declared.params;
  BufferValues inputs;
  for (std::size_t i = 0; i < whole_declared_.buffers.size(); ++i) {
    const Bytes bytes = inputs.emplace_back(original_.input(i).begin(), original_.input(i).end());
    for (float& value : view_as<float>(bytes)) value = std::rint(8 * value);
  }
  LoadedCase& whole = whole_.emplace(whole_declared_, std::move(inputs));
  HostSide spare(0);
  Observer nobody;
  compute_answer(whole, spare, {}, nobody);
  return whole;
}

LaidOutCase::LaidOutCase(const LoadedCase& given, const BufferLayout& buffer_layout) : original_(given) {
  if (buffer_layout == BufferLayout{}) return;
  const LoadedCase& original = buffer_layout.numbers == Numbers::i32 ? on_whole_numbers() : given;
  const DeclaredCase& usual = original.declared;
  const std::size_t output = usual.first_output();
  declared_ = usual;
  declared_.buffers = laid_out_buffers(usual, buffer_layout);
  if (buffer_layout.transposed || buffer_layout.start == Start::last_input)
    declared_.bytes = usual.work().bytes;

  BufferValues inputs(declared_.buffers.size());
  BufferValues right(declared_.buffers.size());
  for (std::size_t i = 0; i < usual.buffers.size(); ++i) {
    inputs[i] = to_kernel_layout(usual.buffers[i], declared_.buffers[i], buffer_layout, original.input(i));
    right[i] = to_kernel_layout(usual.buffers[i], declared_.buffers[i], buffer_layout, original.right(i));
  }
  // To transfer as many bytes as other variants, only one of a buffer and its copy is uploaded.
  for (std::size_t i = usual.buffers.size(); i < inputs.size(); ++i) {
    const std::size_t matrix = transposable(usual)[i - usual.buffers.size()];
    inputs[i] = transposed_copy(declared_.buffers[matrix], inputs[matrix]);
    declared_.never_uploaded.insert(i);
  }
  if (buffer_layout.start == Start::last_input) {
    inputs[output] = inputs[in_place_input(usual).value()];
    declared_.never_uploaded.insert(in_place_input(usual).value());
  }

  const auto restate = [this, buffer_layout, &original](std::size_t buffer, ConstBytes found) {
    const BufferSpec& spec = original.declared.buffers[buffer];
    const BufferSpec& laid_out = declared_.buffers[buffer];
    return BufferShape(spec).is_image
               ? pixels_from_kernel_layout(spec, laid_out, buffer_layout, original.right(buffer), found)
               : converted(found, laid_out.element, spec.element);
  };
  loaded_.emplace(declared_, std::move(inputs), original, restate);
  loaded_->set_answer(std::move(right), original.answer_ns());
}

}  // namespace photofinish
