// The bodies of what photofinish.hpp declares, which includes this at its end. They only write things down.
#pragma once

#include <algorithm>

// CUDA's own names, known here without CUDA's headers.
struct __half;         // NOLINT(bugprone-reserved-identifier)
struct __nv_bfloat16;  // NOLINT(bugprone-reserved-identifier)

namespace photofinish {

struct Bfloat16;
struct Half;

namespace detail {

template <class T>
constexpr ElementType element_of() {
  if (std::is_same_v<T, float>) return ElementType::f32;
  if (std::is_same_v<T, double>) return ElementType::f64;
  if (std::is_same_v<T, __half> || std::is_same_v<T, Half>) return ElementType::f16;
  if (std::is_same_v<T, __nv_bfloat16> || std::is_same_v<T, Bfloat16>) return ElementType::bf16;
  if (!std::is_integral_v<T> || std::is_same_v<T, bool> || sizeof(T) > 8) return ElementType::other;
  if (sizeof(T) == 1) return std::is_signed_v<T> ? ElementType::i8 : ElementType::u8;
  if (sizeof(T) == 2) return std::is_signed_v<T> ? ElementType::i16 : ElementType::u16;
  if (sizeof(T) == 4) return std::is_signed_v<T> ? ElementType::i32 : ElementType::u32;
  return std::is_signed_v<T> ? ElementType::i64 : ElementType::u64;
}

template <class T, class Fill>
void fill_values(T* values, [[maybe_unused]] std::size_t count, Fill& fill,
                 [[maybe_unused]] const Random& random) {
  if constexpr (std::is_invocable_v<Fill&, std::size_t, double>) {
    for (std::size_t i = 0; i < count; ++i) values[i] = static_cast<T>(fill(i, random(i)));
  } else if constexpr (std::is_invocable_v<Fill&, std::size_t>) {
    for (std::size_t i = 0; i < count; ++i) values[i] = static_cast<T>(fill(i));
  } else if constexpr (std::is_invocable_v<Fill&, T*, std::uint64_t>) {
    fill(values, static_cast<std::uint64_t>(random(0) * 0x1p53));
  } else {
    static_assert(std::is_invocable_v<Fill&, T*>,
                  "a fill takes (index), (index, random), (T* values) or (T* values, seed)");
    fill(values);
  }
}

template <class T>
Scratch<T> take_scratch(std::size_t& bytes_taken, std::size_t count) {
  constexpr std::size_t alignment = 256;
  const std::size_t offset = (bytes_taken + alignment - 1) / alignment * alignment;
  bytes_taken = offset + count * sizeof(T);
  return {offset, count};
}

template <class Code>
SetUp as_set_up(Code code) {
  if constexpr (std::is_invocable_v<Code&, const Call&>) {
    return [code = std::move(code)](Setup& /*setup*/) -> Function { return code; };
  } else {
    static_assert(std::is_invocable_v<Code&, Setup&>,
                  "a variant takes a photofinish::Call or a photofinish::Setup&");
    return code;
  }
}

#ifdef __CUDACC__
/// A .cu file has a CUDA runtime of its own, and only code in that file can ask it for its errors.
inline SetUp with_launch_check(SetUp set_up) {
  const auto checked = [](Function function) -> Function {
    if (!function) return nullptr;
    return [function = std::move(function)](const Call& call) {
      static_cast<void>(cudaGetLastError());  // An error that another variant left is not this one's.
      function(call);
      const cudaError_t status = cudaGetLastError();
      if (status == cudaSuccess) return;
      const bool too_new = status == cudaErrorUnsupportedPtxVersion || status == cudaErrorInsufficientDriver;
      throw std::runtime_error(
          std::string(cudaGetErrorName(status)) + ": " +
          (too_new ? "nothing was launched, since nvcc is newer than the driver; use an older one, "
                     "or update the driver"
                   : cudaGetErrorString(status)));
    };
  };
  return [checked, set_up = std::move(set_up)](Setup& setup) {
    Function function = checked(set_up(setup));
    setup.prepared.fallback = checked(setup.prepared.fallback);
    return function;
  };
}
#endif

}  // namespace detail

inline int Case::size(int n) { return choices_.size({n})[0]; }

inline std::array<int, 2> Case::size(int width, int height) {
  const std::vector<int> sides = choices_.size({width, height});
  return {sides[0], sides[1]};
}

inline std::array<int, 3> Case::size(int m, int n, int k) {
  const std::vector<int> sides = choices_.size({m, n, k});
  return {sides[0], sides[1], sides[2]};
}

template <class T>
T Case::param(const std::string& name, const T& default_value, const Rule& rule) {
  using detail::ParamKind;
  if constexpr (std::is_same_v<T, bool>) {
    return std::get<bool>(choices_.param({name, ParamKind::flag, default_value, rule}));
  } else if constexpr (std::is_integral_v<T>) {
    const detail::Value value =
        choices_.param({name, ParamKind::whole, default_value, rule, std::numeric_limits<T>::min(),
                        std::numeric_limits<T>::max()});
    const auto* digits = std::get_if<std::string>(&value);
    if (digits == nullptr) return static_cast<T>(std::get<double>(value));
    return std::is_signed_v<T> ? static_cast<T>(std::stoll(*digits)) : static_cast<T>(std::stoull(*digits));
  } else if constexpr (std::is_floating_point_v<T>) {
    Rule within = rule;
    within.least = std::max(rule.least, static_cast<double>(std::numeric_limits<T>::lowest()));
    within.most = std::min(rule.most, static_cast<double>(std::numeric_limits<T>::max()));
    return static_cast<T>(std::get<double>(choices_.param({name, ParamKind::real, default_value, within})));
  } else {
    static_assert(std::is_same_v<T, std::string>, "a parameter is a number, a bool or a std::string");
    return std::get<std::string>(choices_.param({name, ParamKind::text, default_value, rule}));
  }
}

inline std::string Case::param(const std::string& name, const char* default_value, const Rule& rule) {
  return param(name, std::string(default_value), rule);
}

inline std::string Case::file(const std::string& name, const std::string& help) {
  Rule rule;
  rule.help = help;
  return std::get<std::string>(choices_.param({name, detail::ParamKind::file, "", rule}));
}

inline void Case::identify(const std::string& name, const detail::Value& value) {
  spec_.identity[name] = value;
}
inline std::uint64_t Case::seed() const { return choices_.seed(); }

template <class T, class Fill>
Buffer<T> Case::add_buffer(detail::Role role, const std::string& name, const Shape& shape,
                           [[maybe_unused]] Fill fill) {
  static_assert(!std::is_const_v<T> && !std::is_pointer_v<T>,
                "name the plain type of a value, such as float");
  std::size_t count = 1;
  for (const std::int64_t side : shape.sides) count *= static_cast<std::size_t>(side);
  detail::BufferSpec buffer{name, role, detail::element_of<T>(), sizeof(T), shape.sides, count, {}, {}, {}};
  if constexpr (!std::is_null_pointer_v<Fill>) {
    buffer.seeded = std::disjunction_v<std::is_invocable<Fill&, std::size_t, double>,
                                       std::is_invocable<Fill&, T*, std::uint64_t>>;
    buffer.fill = [fill = std::move(fill), count](void* values, const detail::Random& random) mutable {
      detail::fill_values(static_cast<T*>(values), count, fill, random);
    };
  }
  spec_.buffers.push_back(std::move(buffer));
  return {spec_.buffers.size() - 1, count};
}

template <class T, class Fill>
Buffer<T> Case::input(const std::string& name, const Shape& shape, Fill fill) {
  return add_buffer<T>(detail::Role::input, name, shape, std::move(fill));
}

template <class T>
InputImage<T> Case::image(const std::string& name, int channels) {
  static_assert(
      std::is_same_v<T, std::uint8_t> || std::is_same_v<T, std::uint16_t> || std::is_same_v<T, float>,
      "an image holds std::uint8_t, std::uint16_t or float");
  const InputImage<std::uint8_t> bytes = choices_.image(*this, name, channels, sizeof(T));
  return {{bytes.pixels.index, bytes.pixels.count / sizeof(T)}, bytes.width, bytes.height, bytes.channels};
}

template <class T>
Buffer<T> Case::output(const std::string& name, const Shape& shape) {
  return add_buffer<T>(detail::Role::output, name, shape, nullptr);
}

template <class T, class Fill>
Buffer<T> Case::in_out(const std::string& name, const Shape& shape, Fill fill) {
  return add_buffer<T>(detail::Role::in_out, name, shape, std::move(fill));
}

template <class T>
Scratch<T> Case::scratch(std::size_t count) {
  return detail::take_scratch<T>(spec_.scratch_bytes, count);
}

inline VariantOptions Case::add_variant(const std::string& name, bool on_gpu, detail::SetUp set_up) {
  spec_.variants.push_back({name, on_gpu, std::move(set_up), "", false, {}, {}});
  return {spec_, spec_.variants.size() - 1};
}

template <class Code>
VariantOptions Case::reference(const std::string& name, Code code) {
  answer(code);
  return cpu(name, std::move(code));
}

template <class Code>
void Case::answer(Code code) {
  if (spec_.answer) throw UsageError("a case has one right answer; make the second reference a c.cpu()");
  spec_.answer = detail::as_set_up(std::move(code));
}

template <class Code>
VariantOptions Case::cpu(const std::string& name, Code code) {
  return add_variant(name, false, detail::as_set_up(std::move(code)));
}

template <class Code>
VariantOptions Case::gpu(const std::string& name, Code code) {
#ifdef __CUDACC__
  return add_variant(name, true, detail::with_launch_check(detail::as_set_up(std::move(code))));
#else
  return add_variant(name, true, detail::as_set_up(std::move(code)));
#endif
}

inline void Case::tolerance(double allowed) { spec_.tolerance = allowed; }

template <class T>
void Case::tolerance(Buffer<T> buffer, double allowed) {
  spec_.buffers.at(buffer.index).tolerance = allowed;
}

template <class T>
void Case::typical(Buffer<T> buffer, double size) {
  spec_.buffers.at(buffer.index).least_typical = size;
}

template <class T, class Judge>
void Case::judge(Buffer<T> buffer, Judge check) {
  spec_.buffers.at(buffer.index).judge = [check = std::move(check)](const Check<void>& raw) -> Accuracy {
    const Check<T> typed{static_cast<const T*>(raw.found), static_cast<const T*>(raw.right), raw.inputs,
                         raw.tolerance};
    if constexpr (std::is_same_v<decltype(check(typed)), Accuracy>) {
      return check(typed);
    } else {
      if (!check(typed)) throw WrongAnswer("the workload's judge does not accept the output");
      return {};
    }
  };
}

inline void Case::summary(const std::string& text) { spec_.summary = text; }
inline void Case::flops(double count) { spec_.flops = count; }
inline void Case::bytes(double count) { spec_.bytes = count; }
inline void Case::operations(double count) { spec_.operations = count; }
inline void Case::too_large(const std::string& why) { spec_.too_large = why; }
inline void Case::reach(int pixels) { spec_.reach = pixels; }
inline void Case::comes_in_frames() { spec_.frames = true; }

inline void Case::note(const std::string& text) {
  for (const std::string& earlier : spec_.notes) {
    if (earlier == text) return;
  }
  spec_.notes.push_back(text);
}

inline void Case::comes_in_frames(FrameFiles files) {
  comes_in_frames();
  spec_.frame_files = std::make_shared<FrameFiles>(std::move(files));
}

inline void Case::extra_memory(double scratch_bytes, double reference_bytes) {
  spec_.extra_scratch_bytes = scratch_bytes;
  spec_.extra_reference_bytes = reference_bytes;
}

inline void Case::kernel_parameters(const std::vector<KernelArgument>& arguments) {
  for (KernelArgument& argument : spec_.signatures.emplace_back(arguments)) {
    if (const auto* buffer = std::get_if<KernelArgument::BufferIndex>(&argument.value))
      argument.name = spec_.buffers.at(buffer->index).name;
  }
}

inline VariantOptions& VariantOptions::summary(const std::string& text) {
  spec_.variants[index_].summary = text;
  return *this;
}

inline void VariantOptions::like(const detail::VariantSpec& model) {
  detail::VariantSpec& own = spec_.variants[index_];
  detail::SetUp code = std::move(own.set_up);
  own = model;
  own.set_up = std::move(code);
}

inline VariantOptions& VariantOptions::library() {
  spec_.variants[index_].library = true;
  return *this;
}

inline VariantOptions& VariantOptions::block(Block default_block) {
  spec_.variants[index_].block = default_block;
  return *this;
}

inline VariantOptions& VariantOptions::arithmetic(Arithmetic units) {
  spec_.variants[index_].arithmetic = units;
  return *this;
}

template <class T>
const T* Setup::operator[](Buffer<T> buffer) const {
  prepared.inputs_read.push_back(buffer.index);
  return prepared.inputs[buffer];
}

template <class T>
Scratch<T> Setup::scratch(std::size_t count) {
  return detail::take_scratch<T>(prepared.scratch_bytes, count);
}

inline void Setup::note(const std::string& text) {
  prepared.note = prepared.note ? *prepared.note + "; " + text : text;
}

inline void Setup::tolerance(double allowed, int border) { prepared.tolerance = {allowed, border}; }

template <class Function>
void Setup::fallback(Function function) {
  prepared.fallback = std::move(function);
}

}  // namespace photofinish
