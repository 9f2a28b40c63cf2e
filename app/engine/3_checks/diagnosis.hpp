// Guesses the likely bug from where an output is wrong.
#pragma once

#include <opencv2/core/mat.hpp>

#include "app/engine/2_buffers/arena.hpp"

namespace photofinish {

struct Objection {
  std::size_t buffer;  ///< The wrong output.
  std::string text;    ///< The check's message. Empty if only a stray write is wrong.
};

/// None if nothing is wrong.
std::optional<Objection> objection_to(const Outcome& outcome, const LoadedCase& loaded,
                                      const std::optional<Tolerance>& tolerance);

struct Diagnosis {
  std::string text;
  cv::Mat picture;  ///< Black where it is right, white where wrong, grey where never written. 2-D only.
};

/// For a wrong outcome. `varies_on`: the side on which repeated calls gave different outputs, if they did.
/// `tile`: one thread block's outputs.
Diagnosis diagnose(const Outcome& outcome, std::optional<Processor> varies_on, const LoadedCase& loaded,
                   const std::optional<Tolerance>& tolerance, std::optional<Block> tile);

}  // namespace photofinish
