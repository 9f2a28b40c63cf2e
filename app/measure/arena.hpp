// A job's buffers on one side, which all its variants share.
//
//   | scratch | guard | input | guard | input | guard | output | guard | guard | input | ...
//             |<----------------- one set ------------------------------>|
//
// Calls rotate over enough sets that each has left the cache before its next use. That measures the steady
// state, in which a call also pays for writing back what earlier calls left in the cache; a flush would not.
#pragma once

#include "app/measure/side.hpp"

namespace photofinish {

/// Guards change their value between the two checks, so that no stray write can match both.
enum class Check : std::uint8_t { before_timing = 0xa5, after_timing = 0x5a };

class Arena {
 public:
  Arena(Side& side, const Job& job, std::size_t scratch_bytes, CacheState wanted);

  [[nodiscard]] Side& side() const { return side_; }
  [[nodiscard]] std::size_t scratch_bytes() const { return scratch_.size(); }
  [[nodiscard]] CacheUse cache_use() const;
  [[nodiscard]] Rotation rotation(const Runner& runner) const;
  [[nodiscard]] Operands operands(std::size_t set, const Runner& runner) const;

  /// Restores the inputs, poisons outputs and scratch, and renews the guards: before timing of the first set,
  /// otherwise of all. The rotation starts over.
  void reset(Check check);

  /// The next calls in the rotation.
  Batch next_batch(std::uint64_t calls);

  /// Judges what `calls` calls since reset() have left, and throws WrongAnswer if anything is amiss.
  Accuracy inspect(const Runner& runner, std::uint64_t calls);

  /// The first set's output, in host memory.
  ConstBytes first_output();

 private:
  struct Extent {
    std::size_t offset;
    std::size_t bytes;
  };

  [[nodiscard]] std::size_t count_sets(CacheState wanted, std::size_t room) const;
  [[nodiscard]] Bytes set_bytes(std::size_t set) const {
    return sets_.subspan(set * set_stride_, set_stride_);
  }
  void require_untouched(ConstBytes bytes, const std::string& where) const;
  void require_only_output_written(ConstBytes set) const;

  Side& side_;
  const Job& job_;
  std::vector<Extent> inputs_;
  Extent output_{};
  std::size_t payload_bytes_ = 0;
  std::size_t set_stride_ = 0;
  std::size_t set_count_ = 1;
  std::size_t cursor_ = 0;
  std::byte guard_{};
  Bytes fenced_scratch_;
  Bytes scratch_;
  Bytes sets_;
};

/// The worse of each kind of error.
Accuracy worst_of(const Accuracy& first, const Accuracy& second);

}  // namespace photofinish
