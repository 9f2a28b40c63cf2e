// What a Case writes down, and the engine reads. Nothing in `detail` is promised to stay.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <variant>

#include "photofinish/types.hpp"

namespace photofinish {

class Setup;
class Case;
struct DeclaredCase;
struct FusedStep;

/// A kernel's parameter: a buffer, a whole number, or a few floats that are put on the card once.
struct KernelArgument {
  struct BufferIndex {
    std::size_t index;
  };

  template <class T>
  KernelArgument(Buffer<T> buffer) : value(BufferIndex{buffer.index}) {}
  KernelArgument(std::string its_name, int number) : name(std::move(its_name)), value(number) {}
  KernelArgument(std::string its_name, std::vector<float> floats)
      : name(std::move(its_name)), value(std::move(floats)) {}

  std::string name;
  std::variant<BufferIndex, int, std::vector<float>> value;
};

namespace detail {

/// A parameter's value. A whole number beyond 2^53, which a double would round, is held as its digits.
struct Value : std::variant<double, bool, std::string> {
  Value() = default;
  Value(bool flag) : variant(flag) {}
  Value(std::string text) : variant(std::move(text)) {}
  Value(const char* text) : variant(std::string(text)) {}
  // NOLINTNEXTLINE(modernize-use-constraints): this header is C++17
  template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number>>>
  Value(Number number) : variant(static_cast<double>(number)) {
    if constexpr (std::is_integral_v<Number> && sizeof(Number) == 8) {
      constexpr Number exact = Number{1} << 53;
      bool rounded = number > exact;
      if constexpr (std::is_signed_v<Number>) rounded = rounded || number < -exact;
      if (rounded) emplace<std::string>(std::to_string(number));
    }
  }
};

enum class ParamKind : std::uint8_t { flag, whole, real, text, file };

struct ParamSpec {
  std::string name;
  ParamKind kind;
  Value default_value;
  Rule rule;
  std::int64_t type_least = 0;  ///< These two are the range of a whole number's type.
  std::uint64_t type_most = 0;
};

/// What the command line chose for a case.
class Choices {
 public:
  virtual ~Choices() = default;
  virtual std::vector<int> size(const std::vector<int>& defaults) = 0;
  virtual Value param(const ParamSpec& param) = 0;
  [[nodiscard]] virtual std::uint64_t seed() const = 0;
  /// Declares the user's image in `c`. Its buffer is counted in bytes.
  virtual InputImage<std::uint8_t> image(Case& c, const std::string& name, int channels,
                                         std::size_t sample_bytes) = 0;
};

enum class Role : std::uint8_t { input, output, in_out };
enum class ElementType : std::uint8_t { i8, u8, i16, u16, i32, u32, i64, u64, f16, bf16, f32, f64, other };

using Function = std::function<void(const Call&)>;
using SetUp = std::function<Function(Setup&)>;
using Random = std::function<double(std::size_t index)>;

struct BufferSpec {
  std::string name;
  Role role;
  ElementType element;
  std::size_t element_bytes;
  std::vector<std::int64_t> sides;
  std::size_t count;
  std::function<void(void* values, const Random&)> fill;
  std::optional<double> tolerance;
  std::function<Accuracy(const Check<void>&)> judge;
  bool seeded = true;  ///< Its values come from the seed, so another seed gives others of the same kind.
  bool finite_poison = false;
  double least_typical = 0;
  int frames = 1;  ///< Of a batch. They share out its rows.

  [[nodiscard]] bool is_read() const { return role != Role::output; }
  [[nodiscard]] bool is_written() const { return role != Role::input; }
  [[nodiscard]] std::size_t bytes() const { return count * element_bytes; }
};

struct VariantSpec {
  std::string name;
  bool on_gpu = false;
  SetUp set_up;
  std::string summary;
  bool library = false;
  std::optional<Block> block;
  std::optional<Arithmetic> arithmetic;
  bool fuses = false;          ///< In a pipeline, it takes each FusedRun as one.
  bool only_if_named = false;  ///< It would add nothing to this case.
};

/// Successive stages of a pipeline, with code that does them all in one pass.
struct FusedRun {
  std::size_t first;
  std::size_t count;
  SetUp on_cpu;
  SetUp on_gpu;
};

struct CaseSpec {
  std::string summary;
  std::vector<std::string> notes;
  std::map<std::string, Value> identity;
  std::vector<BufferSpec> buffers;
  std::size_t scratch_bytes = 0;
  std::optional<double> tolerance;
  SetUp answer;
  std::vector<VariantSpec> variants;
  double flops = 0;
  std::optional<double> bytes;
  std::optional<double> operations;
  double extra_scratch_bytes = 0;
  double extra_reference_bytes = 0;
  std::optional<std::string> too_large;
  bool frames = false;
  std::shared_ptr<const FrameFiles> frame_files;
  std::vector<std::vector<KernelArgument>> signatures;
  int reach = 0;
  std::vector<std::shared_ptr<DeclaredCase>> stages;
  std::vector<FusedRun> fused_runs;
  std::shared_ptr<const FusedStep> step;  ///< What it does as a stage, if it has no window.
  int batch = 1;
  bool decodes = false;
};

struct Tolerance {
  double allowed = 0;
  int border = 0;
};

/// What only a variant in Python has. Its first call may compile, and it may return its outputs in new
/// arrays.
struct Interpreted {
  double loading_ns = 0;
  Function adopt;  ///< Makes arrays of a set of buffers, before any timed call needs them.
  bool returns = false;
  std::vector<std::byte*> returned;  ///< For each buffer, where the last call left its values, if elsewhere.
};

/// One of several ways to do a variant's work. The fastest that is right races.
struct Alternative {
  std::string name;  ///< Such as "the plain call".
  Function call;
};

/// A variant as its Setup leaves it.
struct Prepared {
  Target target;
  Call inputs;  ///< These two are in host memory.
  Call right;
  std::size_t scratch_bytes = 0;
  Function call;
  Function fallback;
  std::string fallback_note = "its fastest call is wrong here, so its next fastest races";
  std::optional<std::string> note;
  std::optional<Tolerance> tolerance;
  std::vector<std::size_t> inputs_read;  ///< By the Setup, which may have packed them.
  std::shared_ptr<Interpreted> interpreted;
  std::vector<Alternative> alternatives;  ///< The usual one first.
  bool works_on_host = false;             ///< A GPU variant that does part of its job there.
  bool one_frame = false;                 ///< Asks for a call that takes a single frame of the batch.
};

}  // namespace detail
}  // namespace photofinish
