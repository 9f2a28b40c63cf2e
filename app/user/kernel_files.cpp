#include "app/user/kernel_files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "app/engine/checks/elements.hpp"
#include "app/user/kernel_launch.hpp"

namespace photofinish::user {
namespace {

constexpr int most_block_threads = 1024;  // On every card that CUDA 12 supports.

/// A pixel may be off by 1, for its rounding. In a mask, or any answer with so few levels, that is no
/// rounding but the whole signal.
double default_levels(const std::uint8_t* right, std::size_t count) {
  constexpr int few = 16;
  const auto [least, most] = std::minmax_element(right, right + count);
  return *most < few || (count > few && *most - *least < few) ? 0 : 1;
}

void set_tolerance(Setup& setup, std::optional<double> asked, std::optional<Buffer<std::uint8_t>> image) {
  if (image && !asked) asked = default_levels(setup.prepared.right[*image], image->size());
  if (!asked) return;
  setup.tolerance(*asked);
  if (image || *asked > 0)
    setup.note(*asked > 0 ? fmt::format("checked with a tolerance of {:g}", *asked) : "checked exactly");
}

/// C++ that hands the function `reference` its arguments, from an array of their bits.
std::string call_of_reference(const Signature& signature, const DeclaredCase& declared) {
  std::vector<std::string> arguments;
  for (const KernelArgument& argument : signature) {
    const std::string type = type_of(argument, declared);
    arguments.push_back(
        fmt::format("({})bits[{}]", type.substr(type.starts_with("const ") ? 6 : 0), arguments.size()));
  }
  return fmt::format(
      "#line 1 \"photofinish's call of reference\"\n"
      "extern \"C\" void photofinish_reference(const unsigned long* bits) {{ ::reference({}); }}",
      fmt::join(arguments, ", "));
}

}  // namespace

KernelFiles::KernelFiles(Compiler& compiler, const std::vector<KernelSource>& sources,
                         const std::vector<Block>& blocks, Observer& observer)
    : compiler_(compiler) {
  for (const KernelSource& source : sources) build_file(source, blocks, observer);
}

void KernelFiles::build_file(const KernelSource& source, const std::vector<Block>& blocks,
                             Observer& observer) {
  std::exception_ptr first_error;
  bool any_built = false;
  for (const Block block : blocks) {
    observer.progress(fmt::format("compiling {} for {}x{}", source.variant, block.x, block.y), 0);
    const std::int64_t threads = std::int64_t{block.x} * block.y;
    Build& build = builds_.emplace_back(
        Build{source, block, {}, fmt::format("{} threads, the limit is {}", threads, most_block_threads)});
    try {
      if (threads <= most_block_threads) build.module = build_module(compiler_, source, block);
    } catch (const CompileError& error) {
      build.obstacle = "it does not compile for this block: " + error.first_error();
      if (!first_error) first_error = std::current_exception();
    }
    any_built = any_built || build.module;
  }
  if (first_error && !any_built) std::rethrow_exception(first_error);
}

void KernelFiles::give_reference(DeclaredCase& declared) const {
  const auto build = std::ranges::find_if(builds_, [](const Build& each) { return each.module.has_value(); });
  if (build == builds_.end())
    throw UsageError("--block has no shape that a card can launch; choose one of at most 1024 threads");
  const std::vector<Declaration>& kernels = build->module.value().declarations;
  const Signature signature =
      *fitting_signature(kernels[choose_kernel(kernels, build->source, declared)], declared);
  void* address = nullptr;
  try {
    address = compiler_.load(kernel_unit(build->source, build->block, call_of_reference(signature, declared)),
                             "photofinish_reference", true);
  } catch (const CompileError& error) {
    throw CompileError(fmt::format("{} needs a function that builds as: void reference{}",
                                   build->source.path.string(), spelled_out(signature, declared)),
                       error.messages);
  }
  declared.answer = [=](Setup&) {
    return [=, bits = std::vector<std::uint64_t>(signature.size())](const Call& call) mutable {
      for (std::size_t i = 0; i < bits.size(); ++i) {
        const auto* floats = std::get_if<std::vector<float>>(&signature[i].value);
        bits[i] = argument_bits(signature[i], call, floats != nullptr ? floats->data() : nullptr);
      }
      reinterpret_cast<void (*)(const std::uint64_t*)>(address)(bits.data());
    };
  };
  declared.variants.push_back({.name = "cpu-user", .set_up = declared.answer});
  declared.users_code = declared.identified_by_answer = true;
}

std::vector<Variant> KernelFiles::variants_for(const DeclaredCase& declared) const {
  const BufferSpec& output = declared.buffers[declared.first_output()];
  const Layout layout(output);
  const auto image = layout.is_image && declared.answer
                         ? std::optional(Buffer<std::uint8_t>{declared.first_output(), output.count})
                         : std::nullopt;
  std::vector<Variant> variants;
  for (const Build& build : builds_) {
    const KernelSource& source = build.source;
    const Block tile = source.outputs_per_block.value_or(build.block);
    Variant& variant =
        variants.emplace_back(Variant{{.name = source.variant, .on_gpu = true, .block = build.block}});
    variant.tile = tile;
    if (!build.module) {
      variant.kernel = KernelInfo{source.path.filename()};
      variant.set_up = [obstacle = build.obstacle](Setup&) -> detail::Function {
        throw Unavailable(obstacle);
      };
      continue;
    }
    const Module& module = *build.module;
    const std::size_t chosen = choose_kernel(module.declarations, source, declared);
    const KernelLaunch launch{module.cubin,
                              module.symbols[chosen],
                              *fitting_signature(module.declarations[chosen], declared),
                              {static_cast<int>(ceil_div<std::int64_t>(layout.width, tile.x)),
                               static_cast<int>(ceil_div<std::int64_t>(layout.height, tile.y))},
                              build.block,
                              source.shared_bytes};
    variant.users_code = true;
    variant.kernel = module.resources[chosen];
    variant.set_up = [=, name = module.declarations[chosen].name](Setup& setup) {
      setup.note(
          fmt::format("called as {}({})", name,
                      fmt::join(launch.arguments | std::views::transform(&KernelArgument::name), ", ")));
      set_tolerance(setup, source.tolerance, image);
      return load_kernel(launch, setup.stream);
    };
  }
  return variants;
}

}  // namespace photofinish::user
