// The workloads that have no window, and so can be fused in a pipeline.
#pragma once

#include "app/engine/pipelines/chain.hpp"
#include "app/workloads/image/image_case.hpp"
#include "operators/fused.hpp"

namespace photofinish {

/// These two are set-ups for a case with one input and one output. The CPU's takes one frame.
detail::SetUp fused_on_cpu(const FusedStages& stages);
detail::SetUp fused_on_gpu(const FusedStages& stages);

/// Lets a pipeline fuse this case, and counts its bytes.
void declare_step(Case& c, const Images& im, const FusedStep& step);

namespace rows {

/// declare_step(), and all rows but the libraries, for a workload whose only code is the fused kernels.
void of_step(Case& c, const Images& im, const FusedStep& step);

}  // namespace rows

/// Each run of two or more stages that have a step.
std::vector<detail::FusedRun> fused_runs_of(const Stages& stages);

}  // namespace photofinish
