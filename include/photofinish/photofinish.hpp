// Race code of your own. A workload is one function, which declares a job and the ways of doing it:
//
//   #include <photofinish/photofinish.hpp>
//
//   __global__ void twice(int n, const float* x, float* y) {
//     const int i = blockIdx.x * blockDim.x + threadIdx.x;
//     if (i < n) y[i] = 2 * x[i];
//   }
//
//   void workload(photofinish::Case& c) {
//     const int n = c.size(1 << 24);
//     const auto x = c.input<float>("x", n);
//     const auto y = c.output<float>("y", n);
//     c.reference("loop", [=](photofinish::Call call) {
//       for (int i = 0; i < n; ++i) call[y][i] = 2 * call[x][i];
//     });
//     c.gpu("kernel", [=](photofinish::Call call) {
//       twice<<<(n + 255) / 256, 256, 0, call.stream>>>(n, call[x], call[y]);
//     });
//   }
//
// `photofinish run twice.cu` builds that file, checks every variant against the reference, and times them.
//
// The function is called for each size and set of parameters, at times more than once, and has returned
// before anything runs. So let it only declare, and let its lambdas capture by value. Anywhere in it, or in
// them, you may throw the errors of errors.hpp. The header needs C++17, and no library.
#pragma once

#include <array>
#include <functional>

#include "photofinish/detail/spec.hpp"
#include "photofinish/errors.hpp"
#include "photofinish/types.hpp"

namespace photofinish {

class VariantOptions;

/// One size of a workload, with one value for each of its parameters.
class Case {
 public:
  // ---- Size and parameters ----

  /// The size from --size, or else these defaults. `--size N` sets every side to N.
  int size(int n);
  std::array<int, 2> size(int width, int height);
  std::array<int, 3> size(int m, int n, int k);

  /// The value from `--param name=VALUE`, or else the default, whose type it has: a number, a bool or text.
  /// A list of values makes a case for each. The value is saved with the results.
  template <class T>
  T param(const std::string& name, const T& default_value, const Rule& rule = {});
  std::string param(const std::string& name, const char* default_value, const Rule& rule = {});

  /// A parameter that is a path, and empty by default. The results hold only the file's name, and a hash
  /// of its content, by which `compare` tells different data apart.
  std::string file(const std::string& name, const std::string& help = "");

  /// Saves a number or a text beside the parameters, such as a file's hash. `compare` lines up only those
  /// cases that agree in all of them. An empty text leaves a parameter of that name out.
  void identify(const std::string& name, const detail::Value& value);

  /// From --seed, for inputs that you draw yourself.
  [[nodiscard]] std::uint64_t seed() const;

  // ---- Buffers: any number of each kind ----

  /// T is an integer, float, double, __half or __nv_bfloat16. The values are seeded: floating-point ones lie
  /// between -1 and 1, and integers anywhere in their range. For others, give a `fill` of one of these forms:
  ///
  ///   [](std::size_t i) { return i % 10; }
  ///   [](std::size_t i, double random) { return 100 * random; }   // Seeded, and between 0 and 1.
  ///   [](T* values) { ... }                                       // Writes them all.
  ///   [](T* values, std::uint64_t seed) { ... }                   // The same, from a seed.
  ///
  /// T may also be a plain struct. It then needs a `fill`, and as an output it is compared byte for byte.
  template <class T, class Fill = std::nullptr_t>
  Buffer<T> input(const std::string& name, const Shape& shape, Fill fill = nullptr);

  /// An input that holds the image from --image, or else a generated scene. It sets the case's size, so call
  /// it in place of size(). T is std::uint8_t, std::uint16_t or float. `channels` is 1 or 3; by default, the
  /// file's own.
  template <class T = std::uint8_t>
  InputImage<T> image(const std::string& name, int channels = 0);

  /// A call must write every value, whatever it finds there: to prove that, it is given wrong ones.
  template <class T>
  Buffer<T> output(const std::string& name, const Shape& shape);

  /// An input that a call changes in place. Every call finds it as it was at first; restoring it is not
  /// timed.
  template <class T, class Fill = std::nullptr_t>
  Buffer<T> in_out(const std::string& name, const Shape& shape, Fill fill = nullptr);

  /// Working memory, which is neither checked nor transferred. For one variant alone, see Setup.
  template <class T>
  Scratch<T> scratch(std::size_t count);

  // ---- Variants ----
  //
  // `code` takes a Call, and is what gets timed. For work that is to be done once, outside the timer, it
  // takes a Setup& instead, and returns the function that takes a Call.

  /// The right answer, computed on the CPU. It races too.
  template <class Code>
  VariantOptions reference(const std::string& name, Code code);

  /// The same for code that is not to race, since it is only meant to be exact.
  template <class Code>
  void answer(Code code);

  template <class Code>
  VariantOptions cpu(const std::string& name, Code code);

  /// In a .cu file, a launch that CUDA refuses fails the row: there is no need to check for that.
  template <class Code>
  VariantOptions gpu(const std::string& name, Code code);

  // ---- Checks ----

  /// An integer may be off by this much; by default, not at all. A floating-point value may be off by this
  /// share of its own size plus that of a typical one; by default 1e-4 for float, 1e-12 for double, 2e-3 for
  /// __half and 1.6e-2 for __nv_bfloat16.
  void tolerance(double allowed);
  template <class T>
  void tolerance(Buffer<T> buffer, double allowed);

  /// The typical value is at least this large. For an output that is what is left when large terms cancel,
  /// and so carries their rounding.
  template <class T>
  void typical(Buffer<T> buffer, double size);

  /// Checks an output in your own way. `check` takes a Check<T> and returns whether it passes; or it returns
  /// an Accuracy, and throws WrongAnswer to say what is wrong. With one for each output, no reference is
  /// needed. It must stand any values at all, such as an index out of range: it is first tried on wrong ones.
  template <class T, class Judge>
  void judge(Buffer<T> buffer, Judge check);

  // ---- Facts about the job, all optional ----

  /// One line, for `photofinish list`.
  void summary(const std::string& text);

  /// A line that goes with this case's results, such as how its input was converted.
  void note(const std::string& text);

  /// The floating-point operations that any variant must do. They give it a rate, and a ceiling.
  void flops(double count);

  /// The bytes that any variant must read and write. By default each buffer counts once, and an in_out twice.
  void bytes(double count);

  /// Roughly the steps that plain code takes, where `flops` does not tell. A long job gets longer to finish.
  void operations(double count);

  /// Memory besides the buffers: the most scratch that a Setup asks for, and what the reference allocates.
  /// A case that would not fit is refused before the run starts.
  void extra_memory(double scratch_bytes, double reference_bytes);

  /// Refuses the case as too large, however much memory there is.
  void too_large(const std::string& why);

  /// Such jobs come one after another, as the frames of a video do. The fastest GPU variants then also get a
  /// rate of frames, with transfers that overlap the kernels.
  void comes_in_frames();
  /// The same, and every variant is also checked and timed on each of these frames.
  void comes_in_frames(FrameFiles files);

  /// Lets `--kernel FILE.cu` race a bare kernel. These are its usual parameters, and the names that a
  /// `--call` can use: `{in, out, {"width", width}}`. A further call adds another usual form.
  void kernel_parameters(const std::vector<KernelArgument>& arguments);

  /// An output depends on inputs so many rows and columns away. `--ignore-border` leaves that much unchecked.
  void reach(int pixels);

  explicit Case(detail::CaseSpec& spec, detail::Choices& choices) : spec_(spec), choices_(choices) {}
  // ---- For photofinish's own use ----

  /// The job is these cases in a row, and each is checked by itself.
  void stages(std::vector<std::shared_ptr<DeclaredCase>> cases, std::vector<detail::FusedRun> fused) {
    spec_.stages = std::move(cases);
    spec_.fused_runs = std::move(fused);
  }
  void fuses_as(std::shared_ptr<const FusedStep> step) { spec_.step = std::move(step); }
  /// Each buffer holds so many frames.
  void batch(int frames) { spec_.batch = frames; }
  /// The input is files. A GPU variant reads them on the host, and uploads what it needs.
  void decodes() { spec_.decodes = true; }

 private:
  template <class T, class Fill>
  Buffer<T> add_buffer(detail::Role role, const std::string& name, const Shape& shape, Fill fill);
  VariantOptions add_variant(const std::string& name, bool on_gpu, detail::SetUp set_up);

  detail::CaseSpec& spec_;
  detail::Choices& choices_;
};

/// What reference(), cpu() and gpu() return: `c.gpu("cublas", ...).library().summary("cuBLAS's GEMM");`
class VariantOptions {
 public:
  /// One line, for `photofinish list`.
  VariantOptions& summary(const std::string& text);

  /// Marks the row that hand-written code is held against.
  VariantOptions& library();

  /// Declares `call.block`, with this default. `--block 8,16,32` then races a row for each.
  VariantOptions& block(Block default_block);

  /// The default is the first of fp64 (if an output holds doubles), fp32 and tensor that it does not outrun.
  VariantOptions& arithmetic(Arithmetic units);

  VariantOptions(detail::CaseSpec& spec, std::size_t index) : spec_(spec), index_(index) {}
  /// For photofinish's own use: a pipeline's row takes on the traits of this one.
  void like(const detail::VariantSpec& model);

 private:
  detail::CaseSpec& spec_;
  std::size_t index_;
};

/// A variant's chance to prepare, outside the timer: to make a handle, or to say that it cannot run here.
/// Its stream, block and compute capability are those of Target.
///
///   c.gpu("tensor", [=](photofinish::Setup& setup) {
///     if (setup.compute_capability < 80) throw photofinish::Unavailable("it needs sm_80");
///     const auto sums = setup.scratch<float>(1024);
///     return [=](photofinish::Call call) { kernel<<<1024, 256, 0, call.stream>>>(call[x], call[sums]); };
///   });
class Setup : public Target {
 public:
  /// An input's values, in host memory: for weights that are packed once, say. Such an input stays as it is
  /// when the variant is tried on new values, so at least one other must come through the Call.
  template <class T>
  const T* operator[](Buffer<T> buffer) const;

  template <class T>
  Scratch<T> scratch(std::size_t count);

  /// What a reader must know to compare this row with the others.
  void note(const std::string& text);

  /// In place of the case's tolerance, for this variant's outputs. The `border` rows and columns along each
  /// edge are not checked at all. Say so in a note.
  void tolerance(double allowed, int border = 0);

  /// A second function that takes a Call, which races if the first gives a wrong answer.
  template <class Function>
  void fallback(Function function);

  explicit Setup(detail::Prepared& result) : Target(result.target), prepared(result) {}

  detail::Prepared& prepared;  ///< For photofinish's own use.
};

struct Workload {
  std::string name;
  std::function<void(Case&)> declare;
};

/// Makes a program with photofinish's own commands, for these workloads. Link it with
/// photofinish::photofinish.
///
///   int main(int argc, char** argv) { return photofinish::main(argc, argv, {{"twice", workload}}); }
///
/// The program starts itself again to race, so that a crash costs one row. Do no lasting work before this
/// call.
[[gnu::visibility("default")]] int main(int argc, const char* const* argv,
                                        const std::vector<Workload>& workloads);

}  // namespace photofinish

#include "photofinish/detail/definitions.hpp"
