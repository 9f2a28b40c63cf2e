#include "app/workloads/image/taps.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <opencv2/core/utility.hpp>

#include "app/support/embedded.hpp"
#include "app/support/files.hpp"
#include "app/support/hash.hpp"
#include "app/support/random.hpp"
#include "photofinish/errors.hpp"

namespace photofinish {
namespace {

constexpr std::string_view taps_folder = "data/taps/";

std::vector<float> in_sequence(const ConvolveTaps& taps) {
  std::vector<float> weights;
  for (int y = 0; y < taps.window; ++y)
    weights.insert(weights.end(), taps.weight[y], taps.weight[y] + taps.window);
  return weights;
}

}  // namespace

std::vector<std::string> named_taps() {
  std::vector<std::string> names;
  for (const auto& [path, text] : embedded_files()) {
    if (path.starts_with(taps_folder)) names.push_back(std::filesystem::path(path).stem());
  }
  return names;
}

UserTaps read_taps(const std::string& source) {
  std::error_code ignored;
  if (const auto status = std::filesystem::status(source, ignored);
      status.type() == std::filesystem::file_type::not_found || is_directory(status)) {
    const auto named = embedded_files().find(fmt::format("{}{}.txt", taps_folder, source));
    if (named != embedded_files().end()) return {source, parse_taps(named->second)};
    throw UsageError(fmt::format("--taps '{}': there is no such file; name one, or one of the sets {}",
                                 source, fmt::join(named_taps(), ", ")));
  }
  const std::string text = read_file(source, 1'000'000);
  try {
    return {std::filesystem::path(source).filename(), parse_taps(text)};
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("--taps '{}': {}", source, error.what()));
  }
}

ConvolveTaps arbitrary_taps(int window) {
  const auto raw = [&](int i) { return 1.25 * random_unit(window, i) - 0.25; };
  double sum = 0;
  for (int i = 0; i < window * window; ++i) sum += raw(i);
  ConvolveTaps taps{window};
  for (int i = 0; i < window * window; ++i)
    taps.weight[i / window][i % window] = static_cast<float>(raw(i) / sum);
  return taps;
}

bool sums_exactly(const ConvolveTaps& taps) {
  // From so many taps on, OpenCV goes through a Fourier transform.
  if (taps.window * taps.window >= (cv::checkHardwareSupport(CV_CPU_SSE3) ? 130 : 50)) return false;
  const std::vector<float> weights = in_sequence(taps);
  double largest_sum = 0;
  for (const float weight : weights) largest_sum += 255.0 * std::abs(weight);
  // A float holds every multiple of this up to the largest sum.
  const double unit = std::exp2(std::floor(std::log2(std::max(largest_sum, 1.0))) - 23);
  return std::ranges::all_of(weights, [&](float weight) { return std::fmod(weight, unit) == 0; });
}

std::string taps_hash(const ConvolveTaps& taps) {
  const std::vector<float> weights = in_sequence(taps);
  return content_hash(std::as_bytes(std::span(weights)));
}

}  // namespace photofinish
