#include "app/user/diagnosis.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <cstring>

#include "app/support/errors.hpp"

namespace photofinish::user {
namespace {

/// Counts of the wrong values: all of them, and those of each kind.
struct Survey {
  std::size_t wrong = 0;
  std::size_t unwritten = 0;
  std::size_t not_numbers = 0;
  std::size_t past_full_tiles = 0;
  std::size_t beyond_swapped_grid = 0;
  std::size_t right_if_transposed = 0;
  int deepest = 0;  ///< The farthest from an edge; 1 is on it.
  cv::Mat_<std::uint8_t> picture;
};

Survey survey(ConstBytes output, const AnswerKey& key, ConstBytes poison, Block tile) {
  const auto [width, height, channels] = key.shape;
  const std::size_t value_bytes = output.size() / key.shape.samples();
  Survey found{.picture = cv::Mat_<std::uint8_t>::zeros(height, width)};
  for (std::size_t i = 0; i < key.shape.samples(); ++i) {
    const double value = key.value(output, i);
    if (key.passes(value, i)) continue;
    const int x = static_cast<int>(i / channels % width);
    const int y = static_cast<int>(i / channels / width);
    const bool unwritten = std::memcmp(&output[i * value_bytes], &poison[i * value_bytes], value_bytes) == 0;
    const auto count = [](std::size_t& counter, bool holds) { counter += holds ? 1 : 0; };
    ++found.wrong;
    count(found.unwritten, unwritten);
    count(found.not_numbers, std::isnan(value) && !unwritten);
    count(found.past_full_tiles, x >= width / tile.x * tile.x || y >= height / tile.y * tile.y);
    count(found.beyond_swapped_grid, x >= height || y >= width);
    count(found.right_if_transposed,
          key.passes(value, (row_start(x % height, width) + y % width) * channels + i % channels));
    found.deepest = std::max(found.deepest, 1 + std::min({x, y, width - 1 - x, height - 1 - y}));
    found.picture(y, x) = unwritten ? 128 : 255;
  }
  return found;
}

std::optional<std::string> place_of(const Survey& found, ImageShape shape, Block tile) {
  const int shorter = std::min(shape.width, shape.height);
  if (found.past_full_tiles == found.wrong && shape.width >= tile.x && shape.height >= tile.y) {
    return fmt::format(
        "They lie only past the last full tile of {}x{}: mind the tiles that hang over the edge", tile.x,
        tile.y);
  }
  if (found.deepest <= 16 && 8 * found.deepest < shorter && found.wrong > 4) {
    return fmt::format(
        "They lie only at the border, within {} of an edge: mind the rule for what lies beyond it",
        found.deepest);
  }
  const bool half_beyond = 2 * found.wrong > shape.samples() - row_start(shorter, shorter) * shape.channels;
  if (found.beyond_swapped_grid == found.wrong && found.unwritten == found.wrong && half_beyond) {
    return "Rows and columns seem swapped: x must run along a row";
  }
  if (shape.width == shape.height && found.right_if_transposed == found.wrong) {
    return "The output is transposed: rows and columns are swapped";
  }
  return std::nullopt;
}

std::vector<std::string> patterns_of(const Survey& found, const TrialResult& trial, ImageShape shape,
                                     Block tile) {
  if (found.unwritten == shape.samples()) return {"The output was never written"};
  std::vector<std::string> patterns;
  if (found.unwritten == found.wrong) patterns.emplace_back("They were never written");
  if (const auto place = place_of(found, shape, tile)) patterns.push_back(*place);
  if (trial.outputs.size() > 1 && trial.trespass.empty()) {
    patterns.emplace_back(
        "The output is different from run to run: threads race, as when a __syncthreads() is missing");
  }
  if (2 * found.not_numbers > found.wrong) {
    patterns.emplace_back(
        "NaN comes from reading outside an input, or from adding to the output, "
        "which does not start at zero");
  }
  return patterns;
}

/// The judge's own words, or none if it is content.
std::optional<std::string> objection(const AnswerKey& key, ConstBytes output) {
  try {
    key.judge(output);
    return std::nullopt;
  } catch (const WrongAnswer& error) {
    return error.what();
  }
}

}  // namespace

std::optional<Diagnosis> diagnose(const TrialResult& trial, const AnswerKey& key, ConstBytes poison,
                                  Block tile) {
  Diagnosis diagnosis;
  std::vector<std::string> sentences;
  for (const std::string& each : trial.outputs) {
    diagnosis.output = std::as_bytes(std::span(each));
    if (const auto words = objection(key, diagnosis.output)) sentences = {*words};
    if (!sentences.empty()) break;
  }
  if (sentences.empty() && trial.trespass.empty()) return std::nullopt;

  const Survey found = survey(diagnosis.output, key, poison, tile);
  if (found.wrong > 0)
    std::ranges::move(patterns_of(found, trial, key.shape, tile), std::back_inserter(sentences));
  if (!trial.trespass.empty()) {
    sentences.insert(sentences.begin(), trial.trespass);
    const Block covered{round_up(key.shape.width, tile.x), round_up(key.shape.height, tile.y)};
    if (covered.x > key.shape.width || covered.y > key.shape.height) {
      sentences.push_back(
          fmt::format("The grid covers {}x{} for {}x{} outputs, so a bounds check may be missing", covered.x,
                      covered.y, key.shape.width, key.shape.height));
    }
  }
  diagnosis.text = fmt::format("{}", fmt::join(sentences, ". "));
  diagnosis.picture = found.picture;
  return diagnosis;
}

}  // namespace photofinish::user
