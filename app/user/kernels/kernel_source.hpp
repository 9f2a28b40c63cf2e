// A user's kernel file, and what the command line says of how it is to be called.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "app/engine/1_case/buffer_layout.hpp"
#include "app/user/compiler.hpp"

namespace photofinish::user {

/// A trial finds whatever is unset.
struct KernelSource {
  std::filesystem::path path;  ///< As it was typed.
  std::string kernel;          ///< Such as "user-my".
  Defines tuned;               ///< One combination of --tune.
  std::optional<std::string> entry;
  std::optional<std::string> call;
  std::optional<Block> block;
  std::optional<Block> outputs_per_block;
  std::optional<int> shared_bytes;
  std::optional<double> tolerance;
  std::optional<std::pair<Pixel, Pixel>> pixels;  ///< Of the input and the output.
  std::optional<Numbers> numbers;
  bool old = false;  ///< It is what --against names.
  bool rgb = false;
  bool zero_output = false;
  bool ignore_border = false;

  /// Such as "user-my TILE=16".
  [[nodiscard]] std::string variant() const {
    std::string name = kernel;
    for (const auto& [macro, value] : tuned) name.append(" ").append(macro).append("=").append(value);
    return name;
  }
};

inline constexpr std::array number_names{"f32", "i32", "f64"};
inline constexpr std::array pixel_names{"u8", "i32", "f32", "rgba", "bgra"};

}  // namespace photofinish::user
