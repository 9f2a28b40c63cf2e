#include "app/workloads/image/fusing.hpp"

#include "app/workloads/image/needed_input.hpp"

namespace photofinish {

detail::SetUp fused_on_cpu(const FusedStages& stages) {
  const auto set_up = [=](Setup& setup) -> detail::Function {
    const auto lines = setup.scratch<std::byte>(cpu::fused_tuned_scratch(stages));
    return [=](Call call) {
      cpu::fused_tuned(span_of(call, Buffer<std::uint8_t>{0, stages.in_bytes()}),
                       span_of(call, Buffer<std::uint8_t>{1, stages.out_bytes()}), stages,
                       span_of(call, lines));
    };
  };
  return rows::if_built<build::has_highway>(set_up, "this build has no Highway");
}

detail::SetUp fused_on_gpu(const FusedStages& stages) {
  const auto launch = [=](Call call) {
    kernels::fused_tuned(call[Buffer<std::uint8_t>{0}], call[Buffer<std::uint8_t>{1}], stages, call.stream);
  };
  return detail::as_set_up(rows::if_built<build::has_cuda>(launch, build::no_cuda_reason));
}

void declare_step(Case& c, const Images& im, const FusedStep& step) {
  c.fuses_as(std::make_shared<FusedStep>(step));
  if (why_too_large(step.in) || why_too_large(step.out)) return;
  NeededInput needed(step.out);
  needed.go_back_through(step);
  c.bytes(needed.bytes(im) + static_cast<double>(im.output.size()));
}

void rows::of_step(Case& c, const Images& im, const FusedStep& step) {
  declare_step(c, im, step);
  const FusedStages stages(step);
  cpu_plain(c, im, [=](Call call, cpu::Threads threads) {
    cpu::fused_plain(im.in(call), im.out(call), stages, threads);
  });
  cpu_tuned(c, im, fused_on_cpu(stages));
  gpu_naive(c, {32, 8}, [=](Call call) {
    kernels::fused_naive(call[im.input], call[im.output], stages, call.block, call.stream);
  });
  gpu_tuned(c, fused_on_gpu(stages));
}

std::vector<detail::FusedRun> fused_runs_of(const Stages& stages) {
  std::vector<detail::FusedRun> runs;
  for (std::size_t first = 0, end = 1; first < stages.size(); first = end++) {
    if (!stages[first]->step) continue;
    FusedStages fused(*stages[first]->step);
    while (end < stages.size() && stages[end]->step && fused.append(*stages[end]->step)) ++end;
    if (end - first == 1) continue;
    detail::FusedRun& run = runs.emplace_back(detail::FusedRun{first, end - first});
    run.on_cpu = fused_on_cpu(fused);
    run.on_gpu = fused_on_gpu(fused);
  }
  return runs;
}

}  // namespace photofinish
