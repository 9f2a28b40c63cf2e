// The small types that photofinish.hpp speaks in.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <type_traits>
#include <vector>

#include "photofinish/launch.hpp"

namespace photofinish {

/// How many values a buffer holds: `n`, `{rows, columns}` or `{rows, columns, channels}`, tightly packed.
/// With rows and columns, a wrong value is reported by its place. Bytes in 1 or 3 channels are an image.
struct Shape {
  // NOLINTNEXTLINE(modernize-use-constraints): this header is C++17
  template <class... Sides, class = std::enable_if_t<(std::is_integral_v<Sides> && ...)>>
  Shape(Sides... each) : sides{static_cast<std::int64_t>(each)...} {
    static_assert(sizeof...(Sides) >= 1 && sizeof...(Sides) <= 3, "a shape has one, two or three sides");
  }

  std::vector<std::int64_t> sides;
};

/// Stands for an input or an output. It holds no memory, so capture it by value; `call[buffer]` is the
/// memory.
template <class T>
struct Buffer {
  std::size_t index;
  std::size_t count;

  [[nodiscard]] std::size_t size() const { return count; }
};

/// An input that holds an image, in tightly packed rows. A colour pixel is blue, green and red, as in OpenCV.
template <class T>
struct InputImage {
  Buffer<T> pixels;
  int width;
  int height;
  int channels;
};

/// The same as a Buffer for scratch memory, which holds nothing of use when a call begins.
template <class T>
struct Scratch {
  std::size_t offset;
  std::size_t count;

  [[nodiscard]] std::size_t size() const { return count; }
};

/// One call of a variant. Its pointers are into the variant's own side, host or device, and aligned to 256
/// bytes. They change from call to call, which keeps the caches cold, so keep none of them.
struct Call {
  template <class T>
  T* operator[](Buffer<T> buffer) const {
    return reinterpret_cast<T*>(buffers[buffer.index]);
  }
  template <class T>
  T* operator[](Scratch<T> piece) const {
    return reinterpret_cast<T*>(scratch + piece.offset);
  }

  Stream stream = nullptr;  ///< A GPU variant puts its work here, and need not wait for it.
  Block block{};            ///< For a variant that declares one.
  std::byte* const* buffers = nullptr;
  std::byte* scratch = nullptr;
};

/// What a judge sees of one output. All of it is in host memory.
template <class T>
struct Check {
  const T* found;    ///< What the variant wrote.
  const T* right;    ///< What the reference wrote. Null if the case has none.
  Call inputs;       ///< `inputs[x]` is the input x, as it was before the call.
  double tolerance;  ///< The one that was asked for, or else 0.
};

/// How close an output is to the right answer.
struct Accuracy {
  double relative_error = 0;  ///< The norm of the error over the norm of the answer.
  double max_abs_error = 0;
};

/// The units that do a variant's arithmetic. Their measured peak is its ceiling.
enum class Arithmetic : std::uint8_t {
  fp32,
  fp64,
  tensor,         ///< Products of 16-bit numbers, on tensor cores.
  emulated_fp32,  ///< Three of those for each product.
};

/// The files that a stream of frames comes from. One input of the case holds the first.
struct FrameFiles {
  std::vector<std::string> names;
  std::size_t found = 0;  ///< With those that are left out.
  std::function<void(std::size_t frame, void* values)> fill;
  std::function<void(std::size_t frame)> decode;  ///< Is timed apart from the variants.
  std::size_t input = 0;                          ///< That buffer's index.
};

/// What a parameter means, and which values it takes. Every member may be left out.
struct Rule {
  std::string help;
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();
  bool odd = false;
  std::vector<std::string> choices;  ///< As they are typed.
  std::string because;               ///< Follows the values that fit, in the message for one that does not.
};

}  // namespace photofinish
