// An arena's layout and resets. arena_checks.cpp checks what the calls wrote.
#include "app/engine/2_buffers/arena.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "app/machine/host_side.hpp"
#include "operators/shapes.hpp"

namespace photofinish {
namespace {

constexpr std::size_t alignment = 256;
constexpr std::size_t wanted_cache_multiple = 4;  // A rotation aims at this many times the last-level cache,
constexpr std::size_t cold_cache_multiple = 3;    // and counts as cold from this many.
constexpr std::size_t max_rotation_bytes = std::size_t{1} << 30;
constexpr std::size_t max_sets = 4096;

// Guards change their value between the checks, so that no stray write can match them all. Bytes of 0xff are
// NaN at any width, so reading a wide guard spoils a sum.
constexpr std::byte wide_guard{0xff}, guard_before_timing{0xa5}, guard_while_timed{0x5a};

std::size_t guard_bytes_of(Guards guards) {
  return std::array<std::size_t, 3>{1024, stray_reach_bytes / 16, 2 * stray_reach_bytes}.at(
      static_cast<std::size_t>(guards));
}

}  // namespace

Arena::Arena(Side& side, const LoadedCase& loaded, std::size_t scratch_bytes, CacheState wanted,
             Guards guards)
    : side_(side),
      loaded_(loaded),
      buffers_(loaded.declared.buffers),
      guards_(guards),
      guard_bytes_(guard_bytes_of(guards)),
      set_stride_(guard_bytes_) {
  std::size_t in_place_bytes = 0;
  for (const BufferSpec& buffer : buffers_) {
    offsets_.push_back(set_stride_);
    set_stride_ += round_up(buffer.bytes(), alignment) + guard_bytes_;
    if (buffer.role == detail::Role::in_out) in_place_bytes += round_up(buffer.bytes(), alignment);
  }
  touched_bytes_ =
      static_cast<std::size_t>(std::min(loaded.declared.buffer_bytes(), loaded.declared.work().bytes));

  const std::size_t fenced_bytes = round_up(scratch_bytes, alignment) + 2 * guard_bytes_;
  const std::size_t shared_bytes = in_place_bytes + fenced_bytes;
  const std::size_t available = side.available_bytes();
  // Half of what is left stays free, for libraries and for the host's copies.
  set_count_ = count_sets(wanted, (available - std::min(available, shared_bytes + set_stride_)) / 2);
  Bytes memory = side.reserve(shared_bytes + set_count_ * set_stride_);
  fenced_scratch_ = memory.subspan(in_place_bytes, fenced_bytes);
  scratch_ = fenced_scratch_.subspan(guard_bytes_, scratch_bytes);
  sets_ = memory.subspan(shared_bytes);
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    if (buffers_[i].role != detail::Role::in_out) continue;
    originals_[i] = memory.first(buffers_[i].bytes());
    memory = memory.subspan(round_up(buffers_[i].bytes(), alignment));
  }
  for (std::size_t set = 0; set < set_count_; ++set) {
    for (const std::size_t offset : offsets_) pointers_.push_back(&set_bytes(set)[offset]);
  }

  if (guards != Guards::narrow) return;  // Wider arenas have one set, and time nothing.
  reset_all_sets();
  if (originals_.empty()) return;
  const Function restore_all = [this](const Call&) { restore({0, set_count_}); };
  restore_ns_ = std::min(side.call_once(restore_all, {}), side.call_once(restore_all, {})) /
                static_cast<double>(set_count_);
}

std::size_t Arena::count_sets(CacheState wanted, std::size_t room) const {
  if (guards_ != Guards::narrow) return 1;
  std::size_t enough = ceil_div(wanted_cache_multiple * side_.cache_bytes(), touched_bytes_);
  if (wanted == CacheState::warm) {
    // In-place calls need a set each to be timed as a batch. All the sets fit in a small part of the cache.
    const bool in_place = std::ranges::count(buffers_, detail::Role::in_out, &BufferSpec::role) > 0;
    enough = in_place ? std::clamp<std::size_t>(side_.cache_bytes() / 64 / set_stride_, 1, 64) : 1;
  }
  const std::size_t most = std::min(max_sets, 1 + std::min(room, max_rotation_bytes) / set_stride_);
  // A GPU replays batches as CUDA graphs. With both counts powers of two, a few graphs cover the rotation.
  if (side_.processor() == Processor::gpu) return std::min(std::bit_ceil(enough), std::bit_floor(most));
  return std::clamp<std::size_t>(enough, 1, most);
}

CacheUse Arena::cache_use() const {
  const std::size_t bytes = set_count_ * touched_bytes_;
  CacheState state = CacheState::mixed;
  if (bytes >= cold_cache_multiple * side_.cache_bytes()) state = CacheState::cold;
  if (bytes <= side_.cache_bytes()) state = CacheState::warm;
  return {state, set_count_, bytes};
}

Call Arena::call_on(std::size_t set, const Target& target) const {
  return {target.stream, target.block, &pointers_[set * buffers_.size()], scratch_.data()};
}

Rotation Arena::rotation(const Prepared& variant) {
  Rotation result{variant.call, {}};
  for (std::size_t set = 0; set < set_count_; ++set) result.sets.push_back(call_on(set, variant.target));
  if (variant.interpreted) std::ranges::for_each(result.sets, variant.interpreted->adopt);
  if (variant.interpreted && variant.interpreted->returns) result.returned = &variant.interpreted->returned;
  // Restores the previous batch's sets: restoring the next one's would pull them into the cache.
  if (!originals_.empty()) result.restore = [this](Batch next) { restore(std::exchange(changed_, next)); };
  return result;
}

Batch Arena::next_batch(std::uint64_t calls) {
  if (side_.processor() == Processor::gpu) {
    cursor_ = round_up(cursor_, std::min<std::size_t>(std::bit_floor(calls), set_count_)) % set_count_;
  }
  const Batch batch{cursor_, calls};
  cursor_ = (cursor_ + calls) % set_count_;
  return batch;
}

void Arena::move_to_other_pages() {
  constexpr std::size_t most_bytes = std::size_t{16} << 20;
  for (const Bytes bytes : {fenced_scratch_, sets_}) {
    if (bytes.size() <= most_bytes) HostSide::move_pages(bytes);
  }
}

void Arena::vary_inputs(std::vector<BufferValues> inputs) {
  varied_ = std::move(inputs);
  for (std::size_t set = 0; set < set_count_; ++set) {
    for (std::size_t i = 0; i < buffers_.size(); ++i) write_varied(set, i);
  }
}

void Arena::write_varied(std::size_t set, std::size_t buffer) {
  const std::vector<std::byte>& values = varied_[set % varied_.size()][buffer];
  if (!values.empty()) side_.copy(values, buffer_in(set_bytes(set), buffer));
}

void Arena::restore(Batch used) {
  for (std::size_t i = 0; has_varied_inputs() && i < used.calls; ++i) {
    for (const auto& [buffer, original] : originals_) write_varied((used.first_set + i) % set_count_, buffer);
  }
  if (has_varied_inputs()) return;
  const std::size_t before_the_end = std::min<std::size_t>(used.calls, set_count_ - used.first_set);
  for (const Batch run : {Batch{used.first_set, before_the_end}, Batch{0, used.calls - before_the_end}}) {
    if (run.calls == 0) continue;
    for (const auto& [buffer, original] : originals_)
      side_.replicate(original, buffer_in(set_bytes(run.first_set), buffer).data(), set_stride_, run.calls);
  }
}

void Arena::write_first_set(std::byte guard, OutputFill fill) {
  guard_ = guards_ != Guards::narrow ? wide_guard : guard;
  cursor_ = 0;
  side_.fill(set_bytes(0), guard_);
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    if (buffers_[i].is_read()) continue;
    side_.write_through_host(buffer_in(set_bytes(0), i),
                             [&](Bytes output) { fill(buffers_[i], loaded_.right(i), output); });
  }
  write_inputs(loaded_);
}

void Arena::write_inputs(const LoadedCase& other) {
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    if (buffers_[i].is_read()) side_.copy(other.input(i), buffer_in(set_bytes(0), i));
  }
  for (const auto& [buffer, original] : originals_) side_.copy(buffer_in(set_bytes(0), buffer), original);
}

Call Arena::reset_first_set(const Target& target, OutputFill fill, bool keep_scratch) {
  restore(std::exchange(changed_, {0, 1}));
  write_first_set(guard_before_timing, fill);
  if (!keep_scratch) side_.fill(fenced_scratch_, guard_);
  return call_on(0, target);
}

void Arena::reset_all_sets() {
  varied_.clear();
  changed_ = {};
  write_first_set(guard_while_timed, poison);
  side_.fill(fenced_scratch_, guard_);
  for (std::size_t done = set_stride_; done < sets_.size(); done *= 2) {
    const std::size_t bytes = std::min(done, sets_.size() - done);
    side_.copy(sets_.first(bytes), sets_.subspan(done, bytes));
  }
}

void Arena::wipe_first_set() {
  restore({0, 1});
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    if (!buffers_[i].is_read()) side_.fill(buffer_in(set_bytes(0), i), huge_number);
  }
}

}  // namespace photofinish
