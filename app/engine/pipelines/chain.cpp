#include "app/engine/pipelines/chain.hpp"

#include <algorithm>
#include <array>

#include "app/engine/pipelines/pipeline.hpp"

namespace photofinish {
namespace {

std::size_t largest_between(const Stages& stages) {
  std::size_t bytes = 0;
  for (const auto& stage : std::span(stages).first(stages.size() - 1))
    bytes = std::max(bytes, stage->buffers.back().bytes());
  return bytes;
}

}  // namespace

const detail::VariantSpec* variant_in_stage(const DeclaredCase& stage, const detail::VariantSpec& row) {
  const auto named = [&](const std::string& name) {
    return std::ranges::find(stage.variants, name, &detail::VariantSpec::name);
  };
  auto own = named(row.name.substr(0, row.name.find('#')));
  if (own == stage.variants.end() && row.name == "gpu-tiled") own = named("gpu-naive");
  if (stage.users_code) own = std::ranges::find(stage.variants, row.on_gpu, &detail::VariantSpec::on_gpu);
  return own == stage.variants.end() ? nullptr : &*own;
}

detail::SetUp chain_of(const Stages& stages, std::vector<detail::SetUp> stage_code) {
  return [stages, stage_code = std::move(stage_code)](Setup& setup) -> detail::Function {
    std::vector<detail::Function> calls;
    std::size_t scratch_bytes = 0;
    for (std::size_t i = 0; i < stages.size(); ++i) {
      detail::Prepared prepared{.target = setup.prepared.target, .scratch_bytes = stages[i]->scratch_bytes};
      Setup own(prepared);
      calls.push_back(stage_code[i](own));
      scratch_bytes = std::max(scratch_bytes, prepared.scratch_bytes);
    }
    // The stages share scratch memory, and ping-pong between two images.
    const auto shared = setup.scratch<std::byte>(scratch_bytes);
    const std::array between{setup.scratch<std::byte>(largest_between(stages)),
                             setup.scratch<std::byte>(largest_between(stages))};
    return [=](const Call& call) {
      std::array<std::byte*, 2> ends{nullptr, call.buffers[0]};
      for (std::size_t i = 0; i < calls.size(); ++i) {
        ends = {ends[1], i + 1 == calls.size() ? call.buffers[1] : call[between.at(i % 2)]};
        calls[i]({call.stream, call.block, ends.data(), call[shared]});
      }
    };
  };
}

void link_stages(Case& c, Buffer<std::uint8_t> output, const Stages& stages,
                 std::span<const detail::VariantSpec> rows) {
  c.stages(stages);
  // The code is looked up late, since a user's stage has none until it is compiled.
  const auto chain = [&](const auto& code_in) -> detail::SetUp {
    return [stages, code_in](Setup& setup) {
      std::vector<detail::SetUp> stage_code;
      for (const auto& stage : stages) stage_code.push_back(code_in(*stage));
      return chain_of(stages, stage_code)(setup);
    };
  };
  c.answer(chain([](const DeclaredCase& stage) { return stage.answer; }));
  for (const detail::VariantSpec& row : rows) {
    const detail::SetUp code = chain([row](const DeclaredCase& stage) {
      const detail::VariantSpec* own = variant_in_stage(stage, row);
      if (own == nullptr) throw Unavailable(stage.workload + " has no such variant");
      return own->set_up;
    });
    VariantOptions options = row.on_gpu ? c.gpu(row.name, code) : c.cpu(row.name, code);
    options.summary("Its variant of each stage");
    if (row.library) options.library();
    if (row.block) options.block(*row.block);
  }

  double operations = 0;
  double scratch_bytes = 0;
  for (const auto& stage : stages) {
    operations += stage->operation_count();
    scratch_bytes = std::max(scratch_bytes, static_cast<double>(stage->scratch_bytes) +
                                                stage->extra_scratch_bytes + 2 * stage->buffer_bytes());
    if (stage->too_large) c.too_large(*stage->too_large);
    for (const std::string& note : stage->notes) c.note(note);
  }
  c.operations(operations);
  c.extra_memory(scratch_bytes, 4 * scratch_bytes);
  if (const std::optional<double> allowed = stages.back()->tolerance) c.tolerance(*allowed);
  c.typical(output, stages.back()->buffers.back().least_typical);
}

}  // namespace photofinish
