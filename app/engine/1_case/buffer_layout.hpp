// A user's kernel may need other buffer types than the workload declares, such as float pixels or int values.
// It races on converted buffers, and its output is converted back for checking.
#pragma once

#include "app/engine/1_case/loaded_case.hpp"

namespace photofinish {

/// rgba and bgra: four bytes a colour pixel, one a grey.
enum class Pixel : std::uint8_t { u8, i32, f32, rgba, bgra };

/// The type that replaces float in a non-image workload. With ints, the inputs are small whole numbers.
enum class Numbers : std::uint8_t { as_declared, i32, f64 };

/// What the output holds when a call begins.
enum class Start : std::uint8_t {
  poison,
  finite,      ///< Poison that is not NaN, so that zero times it is zero.
  last_input,  ///< As in y += x. It is restored outside the timer.
};

struct BufferLayout {
  Pixel input = Pixel::u8;
  Pixel output = Pixel::u8;
  bool rgb = false;  ///< Red comes first, in a pixel of three values.
  Start start = Start::poison;
  bool transposed = false;  ///< A transposed copy of each of the transposable() inputs follows the buffers.
  Numbers numbers = Numbers::as_declared;
  bool uses_up_input = false;  ///< The first input is worked on in place, and restored outside the timer.

  auto operator<=>(const BufferLayout&) const = default;
};

// Which layouts a case allows.

bool has_pixels(const DeclaredCase& declared);
/// A built-in workload, all in floats.
bool has_plain_floats(const DeclaredCase& declared);
/// Many floats in, one out.
bool is_reduction(const DeclaredCase& declared);
/// The last of several inputs, if it has the output's shape.
std::optional<std::size_t> in_place_input(const DeclaredCase& declared);
/// The inputs of a case with several matrices.
std::vector<std::size_t> transposable(const DeclaredCase& declared);

/// The converted buffers' specs, without data.
std::vector<BufferSpec> laid_out_buffers(const DeclaredCase& declared, const BufferLayout& buffer_layout);

/// A loaded case in a BufferLayout.
class LaidOutCase {
 public:
  /// `given` must outlive this, and have its answer.
  LaidOutCase(const LoadedCase& given, const BufferLayout& buffer_layout);

  [[nodiscard]] const LoadedCase& loaded() const { return loaded_ ? *loaded_ : original_; }

 private:
  const LoadedCase& on_whole_numbers();

  const LoadedCase& original_;
  DeclaredCase whole_declared_;  ///< For checking ints: the same job on whole-valued floats.
  std::optional<LoadedCase> whole_;
  DeclaredCase declared_;
  std::optional<LoadedCase> loaded_;  ///< None for the default layout.
};

}  // namespace photofinish
