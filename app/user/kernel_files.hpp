// The user's --kernel files, as more variants of a case.
#pragma once

#include "app/engine/observer.hpp"
#include "app/engine/variant.hpp"
#include "app/user/kernel_module.hpp"

namespace photofinish::user {

class KernelFiles {
 public:
  /// Builds each file for each block. One shape may not compile, as when its tile is too large: that ends the
  /// run only if none does.
  KernelFiles(Compiler& compiler, const std::vector<KernelSource>& sources, const std::vector<Block>& blocks,
              Observer& observer);

  /// For a case with no right answer: the first file's function `reference` becomes that, and the variant
  /// cpu-user.
  void give_reference(DeclaredCase& declared) const;

  /// One for each file and block. Throws a UsageError if a file has no kernel that fits.
  [[nodiscard]] std::vector<Variant> variants_for(const DeclaredCase& declared) const;

 private:
  struct Build {
    KernelSource source;
    Block block;
    std::optional<Module> module;
    std::string obstacle;  ///< Why there is no module.
  };

  void build_file(const KernelSource& source, const std::vector<Block>& blocks, Observer& observer);

  Compiler& compiler_;
  std::vector<Build> builds_;
};

}  // namespace photofinish::user
