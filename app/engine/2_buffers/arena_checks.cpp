// Checks an arena after calls: the outputs, and any out-of-bounds write.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "app/engine/2_buffers/arena.hpp"
#include "app/support/units.hpp"

namespace photofinish {
namespace {

std::size_t bytes_other_than(std::byte value, ConstBytes bytes) {
  const bool uniform = bytes[0] == value && same_bytes(bytes.first(bytes.size() - 1), bytes.subspan(1));
  return uniform ? 0 : bytes.size() - std::ranges::count(bytes, value);
}

}  // namespace

std::string Arena::stray_write_beside(ConstBytes before, ConstBytes after, const std::string& what) const {
  for (const auto& [guard, where] :
       {std::pair(after, "past the end"), std::pair(before, "before the start")}) {
    if (const std::size_t touched = bytes_other_than(guard_, guard); touched > 0) {
      return fmt::format("wrote out of bounds: {} byte{} {} of {}", format_count(touched),
                         touched > 1 ? "s" : "", where, what);
    }
  }
  return "";
}

std::string Arena::stray_write_in(ConstBytes set, const LoadedCase& loaded) const {
  // Each half of a guard counts for the buffer that it touches. Outputs come first, being the likelier cause.
  const auto boundary = [&](std::size_t i) {
    if (i == 0) return std::size_t{0};
    return i == buffers_.size() ? set.size() : offsets_[i] - guard_bytes_ / 2;
  };
  for (const bool written : {true, false}) {
    for (std::size_t i = 0; i < buffers_.size(); ++i) {
      const BufferSpec& buffer = buffers_[i];
      if (buffer.is_written() != written) continue;
      const std::size_t end = offsets_[i] + buffer.bytes();
      std::string found = stray_write_beside(
          set.subspan(boundary(i), offsets_[i] - boundary(i)), set.subspan(end, boundary(i + 1) - end),
          written && loaded_.declared.has_one_output() ? "the output" : fmt::format("'{}'", buffer.name));
      if (!found.empty()) return found;
      if (!written && !same_bytes(buffer_in(set, i), loaded.input(i)))
        return fmt::format("changed its input '{}'", buffer.name);
    }
  }
  return "";
}

std::string Arena::stray_write_beside_scratch(const Prepared& variant) const {
  const ConstBytes before = side_.view_on_host(fenced_scratch_.first(guard_bytes_));
  const std::vector<std::byte> kept(before.begin(), before.end());
  return stray_write_beside(
      kept, side_.view_on_host(fenced_scratch_.subspan(guard_bytes_ + variant.scratch_bytes, guard_bytes_)),
      "its scratch memory");
}

void Arena::collect_returned(const Prepared& variant, std::size_t sets) {
  constexpr std::size_t tail_bytes = 64;
  std::vector<Bytes> collected;
  for (std::size_t i = 0; variant.interpreted && i < variant.interpreted->returned.size(); ++i) {
    std::byte* const returned = std::exchange(variant.interpreted->returned[i], nullptr);
    if (returned == nullptr) continue;
    const Bytes values = collected.emplace_back(returned, buffers_[i].bytes());
    for (std::size_t set = 0; set < sets; ++set) {
      // The end comes first, before a thread that was left behind could reach it.
      const Bytes output = buffer_in(set_bytes(set), i);
      const std::size_t head = values.size() - std::min(values.size(), tail_bytes);
      side_.copy(values.subspan(head), output.subspan(head));
      side_.copy(values.first(head), output.first(head));
    }
  }
  for (const Bytes values : collected) side_.fill(values, not_a_number);
  // The fill must be done before code in another stream gets that memory.
  if (!collected.empty()) side_.view_on_host(collected.back().first(1));
}

Accuracy Arena::inspect(const Prepared& variant, std::uint64_t calls) {
  const auto refuse = [](const std::string& stray_write) {
    if (!stray_write.empty()) throw WrongAnswer(stray_write);
  };
  refuse(stray_write_beside_scratch(variant));

  const std::size_t written = std::min<std::size_t>(calls, set_count_);
  collect_returned(variant, written);
  Accuracy accuracy;
  BufferValues accepted(buffers_.size());  // Identical outputs are judged once, for speed.
  for (std::size_t set = 0; set < written; ++set) {
    const ConstBytes bytes = side_.view_on_host(set_bytes(set));
    refuse(stray_write_in(bytes, loaded_));
    const bool restored = (set + set_count_ - changed_.first_set) % set_count_ >= changed_.calls;
    for (std::size_t i = 0; i < buffers_.size(); ++i) {
      const ConstBytes found = buffer_in(bytes, i);
      if (!loaded_.is_result(i) || (originals_.contains(i) && restored) || same_bytes(found, accepted[i]))
        continue;
      accuracy = worst_of(accuracy, loaded_.judge(i, found, variant.tolerance));
      if (set + 1 < written) accepted[i].assign(found.begin(), found.end());
    }
  }
  return accuracy;
}

ConstBytes Arena::last_output(std::size_t buffer) {
  return side_.view_on_host(buffer_in(set_bytes(changed_.first_set), buffer));
}

std::vector<std::byte> Arena::sample_outputs() {
  constexpr std::size_t pieces = 8;
  constexpr std::size_t piece_bytes = 32;
  std::vector<std::byte> sample;
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    const Bytes output = buffer_in(set_bytes(0), i);
    const std::size_t bytes = std::min(piece_bytes, output.size());
    // From the end, which most code writes last.
    for (std::size_t piece = pieces; loaded_.is_result(i) && piece-- > 0;) {
      const ConstBytes seen =
          side_.view_on_host(output.subspan((output.size() - bytes) * piece / (pieces - 1), bytes));
      sample.insert(sample.end(), seen.begin(), seen.end());
    }
  }
  return sample;
}

Outcome Arena::outcome(const Prepared& variant, const LoadedCase& other) {
  collect_returned(variant, 1);
  Outcome result{BufferValues(buffers_.size()), stray_write_beside_scratch(variant)};
  const ConstBytes set = side_.view_on_host(set_bytes(0));
  if (result.stray_write.empty()) result.stray_write = stray_write_in(set, other);
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    if (loaded_.is_result(i)) result.outputs[i] = other.as_declared(i, buffer_in(set, i));
  }
  return result;
}

}  // namespace photofinish
