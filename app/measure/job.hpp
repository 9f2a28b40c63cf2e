// What the measuring engine knows of a case: bytes in, bytes out, a judge, and variants to call.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "app/record/record.hpp"
#include "kernels/launch.hpp"

namespace photofinish {

using Bytes = std::span<std::byte>;
using ConstBytes = std::span<const std::byte>;

template <class T, class Byte>
std::span<T> view_as(std::span<Byte> bytes) {
  return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
}

/// The buffers of one call, in the memory of the variant's side. Each is aligned to 256 bytes.
struct Operands {
  std::array<ConstBytes, 2> inputs;
  Bytes output;
  Bytes scratch;
};

using Call = std::function<void(const Operands&)>;

/// Returns how close an output is to the reference, or throws WrongAnswer.
using Judge = std::function<Accuracy(ConstBytes output)>;

/// A variant that is ready to run.
struct Runner {
  Call call;  ///< On the GPU it only enqueues work, on the stream of its Setting.
  std::size_t scratch_bytes = 0;
  std::optional<std::string> note;  ///< What a reader must know to compare this row with the others.
  Judge judge;                      ///< Replaces the job's, for a variant whose definition differs.
  Call second_choice;  ///< A library's next fastest call, which races if the fastest gives a wrong answer.
  std::optional<Launch> launch;  ///< Where capturing the call would not tell.
};

/// The conditions that a variant is prepared for.
struct Setting {
  Block block{};
  Stream stream = nullptr;
  CodePath path{};
  /// Above 0, the variant runs a smaller case of about 2^-halvings of the work, in the same buffers.
  int halvings = 0;
};

/// Which peak rate sets the ceiling. An emulated product takes three on tensor cores.
enum class Arithmetic : std::uint8_t { fp32, fp64, tensor, emulated_fp32 };

/// A variant's entry in its workload's table.
struct VariantInfo {
  std::string name;
  Processor side = Processor::cpu;
  std::string summary;
  std::optional<Block> block;  ///< The default, for a variant that takes one.
  bool library = false;
  Arithmetic arithmetic = Arithmetic::fp32;
};

struct Variant : VariantInfo {
  std::function<Runner(const Setting&)> prepare;  ///< May throw Unavailable.
  bool named = false;                             ///< The user asked for it, so it is worth a longer wait.
  /// Tries a user's code where it can do no harm, and returns a call's time. Throws if it must not race.
  std::function<double()> screen;
  std::optional<KernelInfo> kernel;
};

struct Job {
  std::vector<ConstBytes> inputs;
  std::size_t output_bytes = 0;
  Work work;
  bool frames = false;    ///< Whether such jobs come in streams, as the frames of a video do.
  double operations = 0;  ///< Roughly, of plain code: decides whether a small case is tried first.
  /// Fills an output with values of which none can pass the judge.
  std::function<void(Bytes)> poison;
  Judge judge;
  std::vector<Variant> variants;
};

}  // namespace photofinish
