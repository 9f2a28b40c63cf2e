#include "app/engine/3_checks/diagnosis.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <opencv2/core.hpp>

#include "app/support/units.hpp"

namespace photofinish {
namespace {

/// Counts of the wrong values: all of them, and those of each kind.
struct ErrorCounts {
  BufferShape layout;
  std::int64_t wrong = 0;
  std::int64_t unwritten = 0;
  std::int64_t nans = 0;
  std::int64_t past_full_tiles = 0;
  std::int64_t beyond_swapped_grid = 0;
  std::int64_t right_if_transposed = 0;
  std::int64_t first = 0;    ///< First wrong index.
  std::int64_t deepest = 0;  ///< Greatest distance from an edge, from 1.
  cv::Mat_<std::uint8_t> picture;
};

/// Without a right answer, only a value that the call left unchanged is known to be wrong.
ErrorCounts count_errors(const LoadedCase& loaded, std::size_t index, ConstBytes output,
                         const std::optional<Tolerance>& tolerance, Block tile) {
  const BufferSpec& buffer = loaded.declared.buffers[index];
  std::vector<std::byte> before(loaded.input(index).begin(), loaded.input(index).end());
  before.resize(output.size());
  if (!buffer.is_read()) poison(buffer, loaded.right(index), before);
  // A custom judge has its own tolerance, so only clear errors are counted.
  const ValueCheck check = loaded.value_check(
      index, buffer.judge
                 ? Tolerance{default_tolerance(buffer.element) + tolerance.value_or(Tolerance{}).allowed}
                 : tolerance);
  const bool has_answer = !loaded.right(index).empty();

  ErrorCounts found{BufferShape(buffer)};
  const auto [height, width, channels, is_image] = found.layout;
  const std::size_t value_bytes = output.size() / found.layout.values();
  if (buffer.sides.size() > 1)
    found.picture = cv::Mat_<std::uint8_t>::zeros(static_cast<int>(height), static_cast<int>(width));
  for (std::int64_t i = 0; i < found.layout.values(); ++i) {
    const bool unwritten = std::memcmp(&output[i * value_bytes], &before[i * value_bytes], value_bytes) == 0;
    if (has_answer ? check.passes(output, i, i) : !unwritten) continue;
    const std::int64_t x = found.layout.x(i);
    const std::int64_t y = found.layout.y(i);
    const bool is_nan = with_element_type(buffer.element, [&]<class T>(T) {
      return std::isnan(static_cast<double>(view_as<const T>(output)[i]));
    });
    const auto count = [](std::int64_t& counter, bool holds) { counter += holds ? 1 : 0; };
    if (found.wrong++ == 0) found.first = i;
    count(found.unwritten, unwritten);
    count(found.nans, is_nan && !unwritten);
    count(found.past_full_tiles, x >= width / tile.x * tile.x || y >= height / tile.y * tile.y);
    count(found.beyond_swapped_grid, x >= height || y >= width);
    count(found.right_if_transposed, has_answer && width == height &&
                                         check.passes(output, i, (x * width + y) * channels + i % channels));
    found.deepest = std::max(found.deepest, 1 + std::min({x, y, width - 1 - x, height - 1 - y}));
    if (!found.picture.empty())
      found.picture(static_cast<int>(y), static_cast<int>(x)) = unwritten ? 128 : 255;
  }
  return found;
}

std::optional<std::string> error_pattern_1d(const ErrorCounts& found) {
  const std::int64_t tail = found.layout.values() - found.first;
  if (tail < 2 || 2 * tail > found.layout.values() || 2 * found.wrong < tail) return std::nullopt;
  return fmt::format(
      "The errors lie only in the last {} values: mind the end, which may not fill a block or a vector",
      format_count(tail));
}

std::optional<std::string> error_pattern_2d(const ErrorCounts& found, Block tile) {
  const auto [height, width, channels, is_image] = found.layout;
  const std::int64_t shorter = std::min(width, height);
  if (found.past_full_tiles == found.wrong && width >= tile.x && height >= tile.y) {
    return fmt::format(
        "The errors lie only past the last full tile of {}x{}: mind the tiles that hang over the edge",
        tile.x, tile.y);
  }
  if (found.deepest <= 16 && 8 * found.deepest < shorter && found.wrong > 4) {
    return fmt::format(
        "The errors lie only at the border, within {} of an edge: mind the rule for what lies beyond it",
        found.deepest);
  }
  const bool half_beyond = 2 * found.wrong > found.layout.values() - shorter * shorter * channels;
  if (found.beyond_swapped_grid == found.wrong && found.unwritten == found.wrong && half_beyond) {
    return "Rows and columns seem swapped: x must run along a row";
  }
  if (found.right_if_transposed == found.wrong)
    return "The output is transposed: rows and columns are swapped";
  return std::nullopt;
}

std::vector<std::string> patterns_of(const ErrorCounts& found, Block tile) {
  if (found.unwritten == found.layout.values()) return {"The output was never written"};
  std::vector<std::string> patterns;
  if (found.unwritten == found.wrong) patterns.emplace_back("The wrong values were never written");
  if (const auto place = found.picture.empty() ? error_pattern_1d(found) : error_pattern_2d(found, tile))
    patterns.push_back(*place);
  if (2 * found.nans > found.wrong) {
    patterns.emplace_back(
        "NaN comes from reading outside an input, or from adding to the output, which does not start at "
        "zero");
  }
  return patterns;
}

}  // namespace

std::optional<Objection> objection_to(const Outcome& outcome, const LoadedCase& loaded,
                                      const std::optional<Tolerance>& tolerance) {
  for (std::size_t i = 0; i < outcome.outputs.size(); ++i) {
    try {
      if (!outcome.outputs[i].empty()) static_cast<void>(loaded.judge(i, outcome.outputs[i], tolerance));
    } catch (const WrongAnswer& error) {
      return Objection{i, error.what()};
    }
  }
  if (outcome.stray_write.empty()) return std::nullopt;
  return Objection{loaded.declared.first_output(), ""};
}

Diagnosis diagnose(const Outcome& outcome, std::optional<Processor> varies_on, const LoadedCase& loaded,
                   const std::optional<Tolerance>& tolerance, std::optional<Block> tile) {
  const Objection objection = objection_to(outcome, loaded, tolerance).value();
  const Block block = tile.value_or(Block{1, 1});
  const ErrorCounts found =
      count_errors(loaded, objection.buffer, outcome.outputs[objection.buffer], tolerance, block);

  std::vector<std::string> sentences{outcome.stray_write, objection.text};
  // The likeliest cause comes first, since a ranking has room for little more.
  if (varies_on && outcome.stray_write.empty())
    sentences.front() = fmt::format("its output is different from run to run: threads race, {}",
                                    varies_on == Processor::gpu ? "as when a __syncthreads() is missing"
                                                                : "or it keeps state between calls");
  if (found.wrong > 0 && !objection.text.empty())
    std::ranges::move(patterns_of(found, block), std::back_inserter(sentences));
  const auto columns = round_up<std::int64_t>(found.layout.width, block.x);
  const auto rows = round_up<std::int64_t>(found.layout.height, block.y);
  if (!outcome.stray_write.empty() && (columns > found.layout.width || rows > found.layout.height)) {
    sentences.push_back(
        fmt::format("The grid covers {}x{} for {}x{} outputs, so a bounds check may be missing", columns,
                    rows, found.layout.width, found.layout.height));
  }
  std::erase(sentences, "");
  return {fmt::format("{}", fmt::join(sentences, ". ")), found.picture};
}

}  // namespace photofinish
