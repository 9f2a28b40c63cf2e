#include "app/measure/arena.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "app/support/errors.hpp"
#include "operators/shapes.hpp"

namespace photofinish {
namespace {

constexpr std::size_t alignment = 256;
constexpr std::size_t guard_bytes = 1024;
constexpr std::size_t wanted_caches = 4;  // A rotation aims at this many times the last-level cache,
constexpr std::size_t cold_caches = 3;    // and counts as cold from this many.
constexpr std::size_t max_rotation_bytes = std::size_t{1} << 30;
constexpr std::size_t max_sets = 4096;

bool same(ConstBytes first, ConstBytes second) {
  return first.size() == second.size() && std::memcmp(first.data(), second.data(), first.size()) == 0;
}

}  // namespace

Arena::Arena(Side& side, const Job& job, std::size_t scratch_bytes, CacheState wanted)
    : side_(side), job_(job) {
  set_stride_ = guard_bytes;
  const auto place = [&](std::size_t bytes) {
    const Extent extent{set_stride_, bytes};
    set_stride_ += round_up(bytes, alignment) + guard_bytes;
    payload_bytes_ += bytes;
    return extent;
  };
  for (const ConstBytes input : job.inputs) inputs_.push_back(place(input.size()));
  output_ = place(job.output_bytes);

  const std::size_t fenced_bytes = round_up(scratch_bytes, alignment) + 2 * guard_bytes;
  const std::size_t available = side.available_bytes();
  // Half of what is left stays free, for libraries and for the host's copies.
  set_count_ = count_sets(wanted, (available - std::min(available, fenced_bytes + set_stride_)) / 2);
  const Bytes memory = side.reserve(fenced_bytes + set_count_ * set_stride_);
  fenced_scratch_ = memory.first(fenced_bytes);
  scratch_ = memory.subspan(guard_bytes, scratch_bytes);
  sets_ = memory.subspan(fenced_bytes);
  reset(Check::after_timing);
}

std::size_t Arena::count_sets(CacheState wanted, std::size_t room) const {
  if (wanted == CacheState::warm) return 1;
  const std::size_t enough = ceil_div(wanted_caches * side_.cache_bytes(), payload_bytes_);
  const std::size_t most = std::min(max_sets, 1 + std::min(room, max_rotation_bytes) / set_stride_);
  // A GPU replays recorded batches. With powers of two for both counts, a few recordings tile the rotation.
  if (side_.processor() == Processor::gpu) return std::min(std::bit_ceil(enough), std::bit_floor(most));
  return std::clamp<std::size_t>(enough, 1, most);
}

CacheUse Arena::cache_use() const {
  const std::size_t bytes = set_count_ * payload_bytes_;
  CacheState state = CacheState::mixed;
  if (bytes >= cold_caches * side_.cache_bytes()) state = CacheState::cold;
  if (bytes <= side_.cache_bytes()) state = CacheState::warm;
  return {state, set_count_, bytes};
}

Operands Arena::operands(std::size_t set, const Runner& runner) const {
  const Bytes bytes = set_bytes(set);
  Operands result{.output = bytes.subspan(output_.offset, output_.bytes),
                  .scratch = scratch_.first(runner.scratch_bytes)};
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    result.inputs.at(i) = bytes.subspan(inputs_[i].offset, inputs_[i].bytes);
  }
  return result;
}

Rotation Arena::rotation(const Runner& runner) const {
  Rotation result{runner.call};
  for (std::size_t set = 0; set < set_count_; ++set) result.sets.push_back(operands(set, runner));
  return result;
}

void Arena::reset(Check check) {
  guard_ = static_cast<std::byte>(check);
  cursor_ = 0;
  side_.fill(fenced_scratch_, guard_);
  const Bytes first = set_bytes(0);
  side_.fill(first, guard_);
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    side_.copy(job_.inputs[i], first.subspan(inputs_[i].offset, inputs_[i].bytes));
  }
  side_.write_through_host(first.subspan(output_.offset, output_.bytes), job_.poison);
  if (check == Check::before_timing) return;
  for (std::size_t done = set_stride_; done < sets_.size(); done *= 2) {
    const std::size_t bytes = std::min(done, sets_.size() - done);
    side_.copy(sets_.first(bytes), sets_.subspan(done, bytes));
  }
}

Batch Arena::next_batch(std::uint64_t calls) {
  if (side_.processor() == Processor::gpu) {
    cursor_ = round_up(cursor_, std::min<std::size_t>(std::bit_floor(calls), set_count_)) % set_count_;
  }
  const Batch batch{cursor_, calls};
  cursor_ = (cursor_ + calls) % set_count_;
  return batch;
}

void Arena::require_untouched(ConstBytes bytes, const std::string& where) const {
  if (!bytes.empty() && (bytes[0] != guard_ || !same(bytes.first(bytes.size() - 1), bytes.subspan(1)))) {
    throw WrongAnswer("wrote out of bounds, " + where);
  }
}

void Arena::require_only_output_written(ConstBytes set) const {
  std::size_t checked = 0;
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    require_untouched(set.subspan(checked, inputs_[i].offset - checked), "beside an input");
    if (!same(set.subspan(inputs_[i].offset, inputs_[i].bytes), job_.inputs[i])) {
      throw WrongAnswer("changed its input");
    }
    checked = inputs_[i].offset + inputs_[i].bytes;
  }
  require_untouched(set.subspan(checked, output_.offset - checked), "before the start of the output");
  require_untouched(set.subspan(output_.offset + output_.bytes), "past the end of the output");
}

Accuracy Arena::inspect(const Runner& runner, std::uint64_t calls) {
  require_untouched(side_.view_on_host(fenced_scratch_.first(guard_bytes)), "before its scratch memory");
  require_untouched(
      side_.view_on_host(fenced_scratch_.subspan(guard_bytes + runner.scratch_bytes, guard_bytes)),
      "past the end of its scratch memory");

  const Judge& judge = runner.judge ? runner.judge : job_.judge;
  const std::size_t written = std::min<std::size_t>(calls, set_count_);
  Accuracy accuracy;
  std::vector<std::byte> accepted;  // Most variants repeat themselves exactly, and comparing is quicker.
  for (std::size_t set = 0; set < written; ++set) {
    const ConstBytes bytes = side_.view_on_host(set_bytes(set));
    require_only_output_written(bytes);
    const ConstBytes output = bytes.subspan(output_.offset, output_.bytes);
    if (same(output, accepted)) continue;
    accuracy = worst_of(accuracy, judge(output));
    if (set + 1 < written) accepted.assign(output.begin(), output.end());
  }
  return accuracy;
}

ConstBytes Arena::first_output() {
  return side_.view_on_host(set_bytes(0).subspan(output_.offset, output_.bytes));
}

Accuracy worst_of(const Accuracy& first, const Accuracy& second) {
  return {std::max(first.relative_error, second.relative_error),
          std::max(first.max_abs_error, second.max_abs_error)};
}

}  // namespace photofinish
