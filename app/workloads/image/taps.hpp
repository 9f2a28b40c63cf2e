// The weights of a convolution: the user's, a named set, or arbitrary ones.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "operators/convolve.hpp"

namespace photofinish {

struct UserTaps {
  std::string name;
  ConvolveTaps weights{};
};

/// The sets of data/taps, which are built in.
std::vector<std::string> named_taps();

/// A file, or else a named set. Throws a UsageError that names the file and the line.
UserTaps read_taps(const std::string& source);

/// A row of weights on each line. A filter that is not square gets zeros around it. Throws a UsageError that
/// names the line.
ConvolveTaps parse_taps(std::string_view text);

/// Signed, not separable, summing to one, and the same every time.
ConvolveTaps arbitrary_taps(int window);

/// Whether float arithmetic rounds no sum of these weights times samples, here or in OpenCV.
bool sums_exactly(const ConvolveTaps& taps);

std::string taps_hash(const ConvolveTaps& taps);

}  // namespace photofinish
