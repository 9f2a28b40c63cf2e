// The names that a call of a user's kernel can use, and their values in one case.
#pragma once

#include "app/engine/1_case/buffer_layout.hpp"

namespace photofinish::user {

class CallScope {
 public:
  /// `declared` must outlive this.
  explicit CallScope(const DeclaredCase& declared_case);

  /// The workload's own names, in their usual order; then derived ones, such as `radius`.
  [[nodiscard]] const std::vector<KernelArgument>& names() const { return names_; }
  [[nodiscard]] std::size_t own_names() const { return own_names_; }
  [[nodiscard]] const KernelArgument* find(std::string_view name) const;

  /// Evaluates a product such as "width * 3".
  [[nodiscard]] std::int64_t product(const std::string& factors) const;

  /// The name of a whole number with that value, or else the number.
  [[nodiscard]] std::string name_for(std::int64_t value) const;

  /// As the demangler spells it, without const.
  [[nodiscard]] std::string type_of(const KernelArgument& argument, BufferLayout buffer_layout) const;

  /// The buffer a grid covers: the output, or a transpose's or reduction's input.
  [[nodiscard]] const BufferSpec& covered() const;
  [[nodiscard]] Block default_block() const {
    return covered().sides.size() == 1 ? Block{256, 1} : Block{16, 16};
  }

  /// Such as "(const float* A, int N)".
  [[nodiscard]] std::string spelled_out(const std::vector<KernelArgument>& signature) const;

  const DeclaredCase& declared;

 private:
  std::vector<KernelArgument> names_;
  std::size_t own_names_ = 0;
};

inline bool is_weights(const std::string& name) { return name.ends_with("taps"); }

/// None for a number, or for filter weights.
std::optional<std::size_t> buffer_of(const KernelArgument& argument);

}  // namespace photofinish::user
