// A case's buffers on the CPU or GPU, shared by its variants. Guard bytes expose stray writes.
//
//   | guard | scratch | guard | guard | x | guard | y | guard | guard | x | guard | y | guard | ...
//                             |<--------- one set ----------->|
//
// Calls rotate over enough sets that each has left the cache before its next use. That measures the steady
// state, in which a call also pays for writing back what earlier calls left in the cache; a flush would not.
#pragma once

#include "app/engine/1_case/loaded_case.hpp"
#include "app/machine/side.hpp"

namespace photofinish {

using detail::Prepared;

/// Wide guards, for the first calls of user code, catch whole rows of out-of-bounds writes. Middling ones do
/// so for a small case.
enum class Guards : std::uint8_t { narrow, middling, wide };

/// Writes what an output holds when a call begins.
using OutputFill = void (*)(const BufferSpec& buffer, ConstBytes right, Bytes output);

/// What a call has left in the first set.
struct Outcome {
  BufferValues outputs;
  std::string stray_write;  ///< Such as "changed its input". Empty if it wrote only outputs.
};

class Arena {
 public:
  /// Takes over the side's memory block.
  Arena(Side& side, const LoadedCase& loaded, std::size_t scratch_bytes, CacheState wanted, Guards guards);
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

  [[nodiscard]] Side& side() const { return side_; }
  [[nodiscard]] std::size_t scratch_bytes() const { return scratch_.size(); }
  [[nodiscard]] CacheUse cache_use() const;
  /// The time to restore one set's in-place buffers.
  [[nodiscard]] double restore_ns() const { return restore_ns_; }

  [[nodiscard]] Call call_on(std::size_t set, const Target& target) const;
  [[nodiscard]] Rotation rotation(const Prepared& variant);
  /// The next calls in the rotation.
  Batch next_batch(std::uint64_t calls);

  /// Each CPU round: moves reused buffers to new physical pages. A long rotation already spans all kinds of
  /// page.
  void move_to_other_pages();

  /// Makes the first set ready for one call, with new inputs and guards, and outputs from `fill`.
  Call reset_first_set(const Target& target, OutputFill fill = poison, bool keep_scratch = false);
  /// The same for all sets. The rotation starts over.
  void reset_all_sets();
  /// Gives the first set the inputs of `other`, a case of the same shape. Outputs and scratch memory stay.
  void write_inputs(const LoadedCase& other);

  /// Cycles these inputs over the sets, until reset_all_sets().
  void vary_inputs(std::vector<BufferValues> inputs);
  [[nodiscard]] bool has_varied_inputs() const { return !varied_.empty(); }

  /// Undoes a call on the first set. On a GPU this is asynchronous, in stream order.
  void wipe_first_set();

  /// Copies what the last call returned in memory of its own into the outputs of the first `sets`, which had
  /// the same inputs. Then it poisons that memory, since the allocator will hand it to a later call.
  void collect_returned(const Prepared& variant, std::size_t sets);
  /// Checks outputs, inputs and guards after `calls` calls since a reset. Throws WrongAnswer.
  Accuracy inspect(const Prepared& variant, std::uint64_t calls);
  /// Converted back to the workload's declared layout.
  Outcome outcome(const Prepared& variant) { return outcome(variant, loaded_); }

  /// The same after write_inputs().
  Outcome outcome(const Prepared& variant, const LoadedCase& other);

  /// A quick sample of bytes across the first set's outputs.
  std::vector<std::byte> sample_outputs();
  /// An output that a call since a reset has written, in host memory.
  ConstBytes last_output(std::size_t buffer);

 private:
  [[nodiscard]] std::size_t count_sets(CacheState wanted, std::size_t room) const;
  [[nodiscard]] Bytes set_bytes(std::size_t set) const {
    return sets_.subspan(set * set_stride_, set_stride_);
  }
  template <class Byte>
  [[nodiscard]] std::span<Byte> buffer_in(std::span<Byte> set, std::size_t buffer) const {
    return set.subspan(offsets_[buffer], buffers_[buffer].bytes());
  }

  void write_first_set(std::byte guard, OutputFill fill);
  void restore(Batch used);
  void write_varied(std::size_t set, std::size_t buffer);

  [[nodiscard]] std::string stray_write_beside(ConstBytes before, ConstBytes after,
                                               const std::string& what) const;
  [[nodiscard]] std::string stray_write_in(ConstBytes set, const LoadedCase& loaded) const;
  [[nodiscard]] std::string stray_write_beside_scratch(const Prepared& variant) const;

  Side& side_;
  const LoadedCase& loaded_;
  const std::vector<BufferSpec>& buffers_;
  Guards guards_;
  std::size_t guard_bytes_;
  std::byte guard_{};
  std::vector<std::size_t> offsets_;  ///< Of each buffer within a set.
  std::size_t set_stride_ = 0;
  std::size_t set_count_ = 1;
  std::size_t touched_bytes_ = 0;  ///< By one call.
  std::size_t cursor_ = 0;
  Bytes fenced_scratch_;
  Bytes scratch_;
  Bytes sets_;
  std::vector<std::byte*> pointers_;  ///< To each buffer of each set.

  std::map<std::size_t, Bytes> originals_;  ///< For each in-place buffer, its initial values.
  Batch changed_{};                         ///< The sets whose in-place buffers need restoring.
  double restore_ns_ = 0;
  std::vector<BufferValues> varied_;
};

}  // namespace photofinish
