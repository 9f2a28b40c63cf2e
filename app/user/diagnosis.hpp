// From where a kernel's output is wrong to what is probably wrong with the kernel.
#pragma once

#include <opencv2/core.hpp>

#include "app/user/trial.hpp"

namespace photofinish::user {

struct Diagnosis {
  std::string text;
  ConstBytes output;  ///< The one that it speaks of.
  cv::Mat picture;    ///< Black where it is right, white where wrong, grey where never written.
};

/// None if nothing is wrong. `tile` is the outputs of one block.
std::optional<Diagnosis> diagnose(const TrialResult& trial, const AnswerKey& key, ConstBytes poison,
                                  Block tile);

}  // namespace photofinish::user
