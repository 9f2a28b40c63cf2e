#include "app/engine/pipelines/chain.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "app/engine/frames/frame_batch.hpp"
#include "app/engine/pipelines/pipeline.hpp"

namespace photofinish {
namespace {

/// A stage, or a fused run of them.
struct Link {
  detail::SetUp code;
  std::size_t scratch_bytes;
  std::size_t output_bytes;
};

/// The links share scratch memory, and ping-pong between two images. A CPU takes each frame through the whole
/// chain, which keeps it in the cache; a GPU takes the whole batch through each link.
detail::Function set_up_links(std::span<const Link> links, Setup& setup, bool one_frame) {
  std::vector<detail::Function> calls;
  std::size_t scratch_bytes = 0;
  std::size_t between_bytes = 0;
  for (const Link& link : links) {
    detail::Prepared prepared{.target = setup.prepared.target,
                              .inputs = calls.empty() ? setup.prepared.inputs : Call(),
                              .scratch_bytes = link.scratch_bytes,
                              .one_frame = one_frame};
    Setup own(prepared);
    calls.push_back(link.code(own));
    setup.prepared.works_on_host |= prepared.works_on_host;
    scratch_bytes = std::max(scratch_bytes, prepared.scratch_bytes);
    if (calls.size() < links.size()) between_bytes = std::max(between_bytes, link.output_bytes);
  }
  const auto shared = setup.scratch<std::byte>(scratch_bytes);
  const std::array between{setup.scratch<std::byte>(between_bytes),
                           setup.scratch<std::byte>(calls.size() > 2 ? between_bytes : 0)};
  return [=](const Call& call) {
    std::array<std::byte*, 2> ends{nullptr, call.buffers[0]};
    for (std::size_t i = 0; i < calls.size(); ++i) {
      ends = {ends[1], i + 1 == calls.size() ? call.buffers[1] : call[between.at(i % 2)]};
      calls[i]({call.stream, call.block, ends.data(), call[shared]});
    }
  };
}

}  // namespace

const detail::VariantSpec* variant_in_stage(const DeclaredCase& stage, const detail::VariantSpec& row) {
  static const std::map<std::string, std::string> stand_ins{{"gpu-tiled", "gpu-naive"},
                                                            {"gpu-fused", "gpu-tuned"}};
  const std::string name = row.name.substr(0, row.name.find('#'));
  const auto first_that = [&](const auto& suits) -> const detail::VariantSpec* {
    const auto found = std::ranges::find_if(stage.variants, suits);
    return found == stage.variants.end() ? nullptr : &*found;
  };
  // A user's stage has one variant for each side, and only libraries decode.
  if (stage.users_code) return first_that([&](const auto& each) { return each.on_gpu == row.on_gpu; });
  if (const auto* own = first_that([&](const auto& each) { return each.name == name; })) return own;
  return first_that([&](const auto& each) {
    return stage.decodes ? each.library && each.on_gpu == row.on_gpu
                         : stand_ins.contains(name) && each.name == stand_ins.at(name);
  });
}

detail::SetUp chain_of(const Stages& stages, std::span<const detail::FusedRun> fused,
                       const detail::VariantSpec& row, const std::vector<detail::SetUp>& stage_code) {
  const FrameBatch batch = batch_of(stages.front()->buffers.front(), stages.back()->buffers.back());
  std::vector<Link> links;
  for (std::size_t i = 0; i < stages.size(); ++i) {
    Link& link = links.emplace_back(Link{stage_code[i], stages[i]->scratch_bytes});
    if (const auto run = std::ranges::find(fused, i, &detail::FusedRun::first);
        row.fuses && run != fused.end()) {
      link.code = row.on_gpu ? run->on_gpu : run->on_cpu;
      i += run->count - 1;
    }
    link.output_bytes = stages[i]->buffers.back().bytes() / (row.on_gpu ? 1 : batch.frames);
  }
  detail::SetUp chain = [links, on_gpu = row.on_gpu](Setup& setup) {
    return set_up_links(links, setup, !on_gpu);
  };
  if (row.on_gpu) return chain;
  const bool is_serial =
      row.name.starts_with("cpu-serial") || std::ranges::any_of(stages, &DeclaredCase::users_code);
  return for_each_frame(batch, chain, is_serial ? cpu::Threads::one : cpu::Threads::all);
}

void link_stages(Case& c, Buffer<std::uint8_t> output, const Stages& stages,
                 const std::vector<detail::FusedRun>& fused, std::span<const detail::VariantSpec> rows) {
  c.stages(stages, fused);
  // The code is looked up late, since a user's stage has none until it is compiled.
  const auto chain = [&](const detail::VariantSpec& row, const auto& code_in) -> detail::SetUp {
    return [stages, fused, row, code_in](Setup& setup) {
      std::vector<detail::SetUp> stage_code;
      for (const auto& stage : stages) stage_code.push_back(code_in(*stage));
      return chain_of(stages, fused, row, stage_code)(setup);
    };
  };
  c.answer(chain({}, [](const DeclaredCase& stage) { return stage.answer; }));
  for (const detail::VariantSpec& row : rows) {
    const detail::SetUp code = chain(row, [row](const DeclaredCase& stage) {
      const detail::VariantSpec* own = variant_in_stage(stage, row);
      if (own == nullptr) throw Unavailable(stage.workload + " has no such variant");
      return own->set_up;
    });
    (row.on_gpu ? c.gpu(row.name, code) : c.cpu(row.name, code)).like(row);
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
