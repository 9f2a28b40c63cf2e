// The part of its input that a job must read. After a crop or a strong reduction, that is far from all.
#pragma once

#include <vector>

#include "app/images/image_input.hpp"
#include "operators/fused.hpp"

namespace photofinish {

/// Which columns and rows of an image are needed. It starts with a whole output, and goes back stage by
/// stage.
class NeededInput {
 public:
  explicit NeededInput(ImageShape whole) : columns_(whole.width, true), rows_(whole.height, true) {}

  void go_back_through(const FusedStep& step);
  void go_back_through_window(int radius);

  /// Memory moves in sectors of 32 bytes, so those count whole.
  [[nodiscard]] double bytes(const ImageInput& im) const;

 private:
  std::vector<bool> columns_;
  std::vector<bool> rows_;
};

}  // namespace photofinish
