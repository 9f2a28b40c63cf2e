// A row of a case's table, as the engine is asked to race it.
#pragma once

#include "app/engine/1_case/buffer_layout.hpp"
#include "app/machine/side.hpp"

namespace photofinish {

struct Variant : detail::VariantSpec {
  std::optional<std::size_t> index;  ///< Among the variants that the case declares. None for a --kernel.
  bool named = false;                ///< The user asked for it, so it runs however long it takes.
  bool users_code = false;           ///< It is screened first, and watched throughout.
  std::optional<KernelInfo> kernel;
  bool old = false;  ///< It is of the code that --against named.
  /// With --against, the key that an old row and its new version share.
  std::optional<std::string> pair;
  std::optional<Block> tile;  ///< The outputs that one block computes, where that is known.
  std::string file_stem;      ///< For --save-output.
  BufferLayout buffer_layout;
  /// In place of the case: one frame of a stream, or a pipeline that is right stage by stage, but ends with
  /// another answer.
  std::shared_ptr<const LoadedCase> own_case;

  /// What a trial of a user's kernel found out. Where the row goes wrong or fails, it stands around the
  /// reason.
  struct {
    std::string before;
    std::string after;
    /// In place of `wrong`: `skipped` if the kernel is not meant for this case, and `failed` if nobody knows
    /// how to call it.
    Status if_wrong = Status::wrong;
  } trial_hints;

  struct Ending {
    Status status;
    std::string reason;
  };
  /// Why it has no time, where that is known before the race: from a build, a trial or an earlier attempt.
  std::optional<Ending> ending;
  /// Forbidden also if an earlier attempt at this run lost its process to a capture.
  Capture capture = Capture::allowed;

  [[nodiscard]] Processor side() const { return on_gpu ? Processor::gpu : Processor::cpu; }

  /// Its row, before anything is known of how it does.
  [[nodiscard]] VariantResult blank_result() const {
    VariantResult result{
        .name = name, .side = side(), .library = library, .status = Status::ok, .kernel = kernel};
    if (old) result.old = true;
    if (block) result.block = std::to_string(block->x) + "x" + std::to_string(block->y);
    return result;
  }
  [[nodiscard]] std::string label() const { return blank_result().label(); }
};

/// Each that the case declares, with its defaults.
inline std::vector<Variant> declared_variants(const DeclaredCase& declared) {
  std::vector<Variant> variants;
  variants.reserve(declared.variants.size());
  for (const detail::VariantSpec& spec : declared.variants)
    variants.push_back({spec, variants.size(), false, declared.users_code});
  return variants;
}

}  // namespace photofinish
