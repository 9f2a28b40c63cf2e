#include "app/explain/wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "app/explain/subscripts.hpp"
#include "app/support/text.hpp"
#include "app/support/units.hpp"

namespace photofinish::explain {
namespace {

struct Words {
  std::string message;
  std::string fix;
};

std::string whole(double count) { return format_count(static_cast<std::uint64_t>(std::llround(count))); }

/// To a tenth, where that matters.
std::string mean(double count) {
  return count >= 10 ? whole(count) : fmt::format("{:g}", std::round(10 * count) / 10);
}

const char* verb_of(const Instruction& at) {
  static constexpr std::array verbs{"read", "write", "update"};
  return verbs.at(static_cast<std::size_t>(at.kind));
}

bool is_python(const Instruction& at) { return at.place.file.ends_with(".py"); }

/// The request that is nearest to the instruction's average, and no better than that if there is one.
WarpAccess typical_warp(const Instruction& at) {
  const double level = std::log2(at.actual() / at.ideal());
  const WarpSample& sample = *std::ranges::min_element(at.samples, {}, [&](const WarpSample& each) {
    return each.lanes == 0 ? 99 : std::abs(static_cast<double>(&each - at.samples.data()) - level);
  });
  WarpAccess warp{at.space, static_cast<int>(at.bytes)};
  for (int lane = 0; lane < warp_threads; ++lane) {
    if ((sample.lanes >> lane & 1) == 0) continue;
    warp.lanes.push_back(lane);
    warp.offsets.push_back(sample.addresses[lane]);
  }
  const std::uint64_t start = warp.offsets.empty() ? 0 : std::ranges::min(warp.offsets) / 128 * 128;
  for (std::uint64_t& offset : warp.offsets) offset -= start;
  return warp;
}

/// In bytes, between most neighbouring threads. None if they follow no rule.
std::optional<std::uint64_t> stride_of(const WarpAccess& warp) {
  std::map<std::uint64_t, std::size_t> seen;
  for (std::size_t i = 1; i < warp.offsets.size(); ++i) {
    const auto [low, high] = std::minmax(warp.offsets[i - 1], warp.offsets[i]);
    if (2 * ++seen[high - low] >= warp.offsets.size()) return high - low;
  }
  return std::nullopt;
}

/// Whether its loads are coalesced and its stores are not, or the other way round, and it moves each value
/// once.
bool only_turns_its_data(const Instruction& at, const Profile& profile) {
  const AccessKind other = at.kind == AccessKind::load ? AccessKind::store : AccessKind::load;
  const double ideal = profile.sum(&Tally<double>::ideal_sectors, Space::global, other);
  return profile.sum(&Tally<double>::sectors, Space::global, other) < 1.5 * ideal &&
         2 * ideal > profile.sum(&Tally<double>::ideal_sectors, Space::global, at.kind);
}

std::string coalescing_fix(const Instruction& at, std::optional<std::uint64_t> stride,
                           const Profile& profile) {
  constexpr std::uint64_t largest_struct_bytes = 64;
  const std::string access = subscript_in(code_at(at.place, profile), at.kind);
  const std::string in_it = access.empty() ? "" : "In " + access + ", ";
  if (!stride) return "Sort the indices, or gather the values once into an array that the threads go along.";
  if (*stride <= at.bytes)
    return fmt::format("A warp spans several rows of a {}x{} block. Make the block 32 threads wide.",
                       profile.shape.block[0], profile.shape.block[1]);
  const std::string values = whole(static_cast<double>(*stride) / at.bytes);
  if (is_python(at))
    return fmt::format(
        "Lay the data out so that consecutive offsets are next to each other, and not {} values apart.",
        values);
  if (*stride <= largest_struct_bytes)
    return capitalised(
        fmt::format("{}let neighbouring threads take neighbouring values: keep each field in an array of its "
                    "own, or step "
                    "through a thread's values by blockDim.x.",
                    in_it));
  if (only_turns_its_data(at, profile))
    return fmt::format(
        "Turn a tile in shared memory: read it along rows, call __syncthreads(), and write it along "
        "the output's rows. {}",
        capitalised(in_it + "threadIdx.x must not be multiplied by " + values + "."));
  return capitalised(fmt::format(
      "{}threadIdx.x is multiplied by {}. Swap the indices, so that it runs along a row.", in_it, values));
}

Words uncoalesced(const Instruction& at, const WarpAccess& warp, const Profile& profile) {
  const std::optional<std::uint64_t> stride = stride_of(warp);
  std::string pattern = fmt::format("A warp's threads {} scattered addresses", verb_of(at));
  if (stride && *stride > at.bytes)
    pattern = fmt::format("Neighbouring threads {} {} bytes apart", verb_of(at), format_count(*stride));
  if (stride && *stride <= at.bytes)
    pattern = fmt::format("A warp's threads {} several short runs", verb_of(at));
  return {fmt::format("{}, so a warp takes {} sectors of 32 bytes where {} would do.", pattern,
                      mean(at.actual() / at.tally.requests), mean(at.ideal() / at.tally.requests)),
          coalescing_fix(at, stride, profile)};
}

Words bank_conflict(const Instruction& at, const WarpAccess& warp, const Profile& profile) {
  const double passes = at.actual() / at.tally.requests;
  const std::string message =
      passes == warp_threads && at.bytes <= bank_bytes
          ? fmt::format(
                "All 32 threads of a warp {0} one bank of shared memory, so each {0} takes 32 passes.",
                verb_of(at))
          : fmt::format(
                "Several threads of a warp {0} the same bank of shared memory, so each {0} takes {1} passes "
                "where {2} would do.",
                verb_of(at), mean(passes), mean(at.ideal() / at.tally.requests));
  const std::optional<std::uint64_t> stride = stride_of(warp);
  if (is_python(at))
    return {message, "Triton chooses the layout. Try another shape of block, or other num_warps."};
  if (!stride)
    return {message, "Arrange the array so that a warp's threads take 32 different words, modulo 32."};
  const std::uint64_t values = *stride / at.bytes;
  const auto source = profile.sources.find(at.place.file);
  const std::string padded =
      source == profile.sources.end() ? "" : padded_declaration(source->second, at.place.line, values);
  if (!padded.empty() && values >= 8) return {message, fmt::format("Pad each row by one: {}.", padded)};
  if (values <= 1)
    return {message,
            "A warp spans several rows. Make the block 32 threads wide, or change the length of a row."};
  return {message,
          fmt::format("Neighbouring threads are {0} values apart. Let them take neighbouring values, or pad "
                      "every {0} to {1}.",
                      values, values + 1)};
}

Words atomic_contention(const Instruction& at) {
  if (at.space == Space::shared)
    return {fmt::format("{} threads of a warp update one address of shared memory, and take turns.",
                        mean(at.tally.same_address / at.tally.requests)),
            "Combine the warp's values first with __shfl_down_sync(), and let one lane do the atomic."};
  const bool one_lane = at.tally.lanes < 2 * at.tally.requests;
  const bool one_address = at.tally.same_address > at.tally.lanes / 2;
  const char* fix =
      "Keep a private copy for each block in shared memory, and add it to the global one once, at the end.";
  if (one_address)
    fix =
        "Sum within each warp first with __shfl_down_sync(), or within the block, and let one thread do the "
        "atomic.";
  if (one_lane)
    fix = "Launch fewer blocks, and let each sum more values in a grid-stride loop before its atomic.";
  return {fmt::format("{} atomic operations queue at the same {} bytes of global memory, one at a time.",
                      whole(at.longest_queue), slice_bytes),
          fix};
}

Words rereads(const Instruction& at, const Profile& profile) {
  const std::string times = mean(accesses_of_a_byte(profile, at.space, at.kind));
  if (at.kind == AccessKind::store)
    return {fmt::format("Each byte of its output is stored {} times.", times),
            "Keep the value in a local variable while it changes, and store it once."};
  if (at.space == Space::shared)
    return {fmt::format("Each value in shared memory is read {} times, and those reads are most of the time.",
                        times),
            "Let each thread compute several outputs, so that a value read into a register serves them all."};
  return {fmt::format("Each byte of its input is loaded {}{} times.",
                      profile.sampled_share < 1 ? "at least " : "", times),
          "Load what a block needs once, into a tile in shared memory, and let each thread compute several "
          "outputs from it."};
}

Words local_memory(const Profile& profile) {
  return {fmt::format("Each thread keeps {} bytes in local memory, which is as slow as global, and its warps "
                      "go there {} times.",
                      format_count(profile.counts.local_bytes),
                      whole(profile.sum(&Tally<double>::requests, Space::local))),
          "An array stays in registers only if it is small and every index is a constant: unroll its loops, "
          "or move it to "
          "shared memory. If nvcc -Xptxas -v shows spills, use fewer variables or a smaller block."};
}

Words idle_lanes(const Instruction* at, const Profile& profile) {
  if (at == nullptr)
    return {fmt::format("A block of {} threads leaves {} of its warps' lanes empty.", profile.shape.threads(),
                        format_share(lanes_without_threads(profile))),
            "Make the block a multiple of 32 threads, such as 256 or 32x8."};
  return {fmt::format("Only {} of a warp's 32 threads take part, on average.",
                      mean(at->tally.lanes / at->tally.requests)),
          "Give the work to neighbouring threads, so that a warp is either all busy or all idle."};
}

Words few_blocks(const Profile& profile) {
  const double blocks = profile.shape.blocks();
  const int multiprocessors = profile.card.multiprocessors;
  return {
      fmt::format(
          "It launches {} block{} of {} threads, and the card has {} multiprocessors for {} threads each.",
          whole(blocks), blocks == 1 ? "" : "s", profile.shape.threads(), multiprocessors,
          format_count(profile.card.max_multiprocessor_threads)),
      fmt::format("Split the work over at least {} blocks, or do several such jobs in one launch.",
                  whole(1.0 * multiprocessors * std::max(profile.counts.resident_blocks, 1)))};
}

Words low_occupancy(const Profile& profile) {
  const auto [share, limit] = occupancy_of(profile);
  const std::string start = fmt::format(
      "A multiprocessor holds only {} of the warps that it could, too few to hide the wait for memory. ",
      format_share(share));
  if (limit == OccupancyLimit::registers && share <= 0.5)
    return {start + fmt::format("The limit is its {} registers for each thread.", profile.counts.registers),
            "Keep fewer values live, or set __launch_bounds__; or let each thread have more loads under way, "
            "with float4."};
  if (limit == OccupancyLimit::shared_memory && share <= 0.5)
    return {start + fmt::format("The limit is its {} bytes of shared memory for a block of {} threads.",
                                format_count(profile.counts.shared_bytes), profile.shape.threads()),
            "Use a smaller tile, or more threads for the same tile."};
  return {fmt::format(
              "Its {} blocks have only {} threads each, so they end sooner than the card can start new ones.",
              whole(profile.shape.blocks()), profile.shape.threads()),
          "Use blocks of 256 threads, or give each thread more work."};
}

Words words_for(const Cost& cost, const std::optional<WarpAccess>& warp, const Profile& profile) {
  switch (cost.cause) {
    case CauseKind::uncoalesced:
      return uncoalesced(*cost.worst, warp.value(), profile);
    case CauseKind::bank_conflict:
      return bank_conflict(*cost.worst, warp.value(), profile);
    case CauseKind::atomic_contention:
      return atomic_contention(*cost.worst);
    case CauseKind::rereads:
      return rereads(*cost.worst, profile);
    case CauseKind::local_memory:
      return local_memory(profile);
    case CauseKind::idle_lanes:
      return idle_lanes(cost.worst, profile);
    case CauseKind::few_blocks:
      return few_blocks(profile);
    case CauseKind::low_occupancy:
      return low_occupancy(profile);
    case CauseKind::short_kernel:
      return {fmt::format("It is over in {}, and even an empty kernel takes {}.",
                          format_time(profile.time_ns), format_time(cost.ns)),
              "Give each launch more work, or fuse it with the kernels before and after it."};
    case CauseKind::debug_build:
      break;
  }
  return {"It was built with -G, which turns the optimiser off.", "Build with -lineinfo in place of -G."};
}

}  // namespace

std::string code_at(const SourcePlace& place, const Profile& profile) {
  const auto source = profile.sources.find(place.file);
  if (source == profile.sources.end() || place.line < 1 || place.line > std::ssize(source->second)) return "";
  return split(source->second[place.line - 1], place.file.ends_with(".py") ? "#" : "//").front();
}

Cause describe(const Cost& cost, const Profile& profile) {
  Cause cause{.cause = cost.cause, .cost_ns = cost.ns};
  if (cost.worst != nullptr && cost.worst->place.line > 0) cause.where = cost.worst->place.where();
  if (cost.worst != nullptr && cost.cause <= CauseKind::atomic_contention)
    cause.warp = typical_warp(*cost.worst);
  Words words = words_for(cost, cause.warp, profile);
  cause.message = std::move(words.message);
  cause.fix = std::move(words.fix);
  return cause;
}

}  // namespace photofinish::explain
