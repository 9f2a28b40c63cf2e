// A user's kernel as a variant, and a user's reference as the right answer.
#pragma once

#include <memory>

#include "app/user/compiler.hpp"
#include "app/user/trial.hpp"
#include "app/workloads/workload.hpp"

namespace photofinish::user {

inline constexpr Block default_block{16, 16};

/// A file, built for one shape of block.
struct Build {
  std::shared_ptr<const Source> source;
  std::optional<Module> module;
  std::string obstacle;  ///< Why there is no module.
};

struct Screening {
  int device = 0;
  std::optional<double> budget_ns;  ///< The case's, if the user gave one.
  /// For a wrong output, and the picture of where it is wrong.
  std::optional<std::filesystem::path> save_stem;
};

/// `loaded` must outlive the variant.
Variant kernel_variant(const VariantInfo& info, const Build& build, const KernelForm& form,
                       const LoadedCase& loaded, const Screening& screening);

/// The function `reference` of a file, once that is built.
struct Reference {
  std::string file_name;
  std::filesystem::path library;

  [[nodiscard]] Code code(ImageShape shape) const;

  /// In a process of its own. Throws a UsageError if the function gives no one answer.
  void compute(ConstBytes in, Bytes out, ImageShape shape) const;
};

}  // namespace photofinish::user
