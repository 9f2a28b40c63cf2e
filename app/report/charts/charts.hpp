// The charts. Each function returns none where the record lacks what it shows.
#pragma once

#include "app/report/document.hpp"
#include "app/report/findings/comparison.hpp"
#include "app/report/findings/sweep.hpp"

namespace photofinish {

/// Every variant's rate and speedup, and among the CPU's the featured GPU variant's with transfers.
Document speed_chart(const CaseResult& result);

/// The ladder's rungs in order, each with its gain on the one before, and the user's kernels among them.
Document ladder_chart(const CaseResult& result);

/// Start-up, upload, kernel and download of the fastest GPU variant.
Document split_chart(const CaseResult& result, const Machine& machine);

/// Every variant's samples in the order of the rounds, and the GPU's clock.
Document samples_chart(const CaseResult& result);

/// Time against size for each side's best code and its library, with the break-even sizes marked.
Document sweep_chart(const Sweep& sweep);

/// Rates under the measured ceilings: FLOP/s against FLOPs a byte, or else bytes a second against bytes.
Document roofline_chart(const Sweep& sweep, const Machine& machine);

/// One variant's speed in each run.
Document comparison_chart(const ComparedCase& compared);

/// A checked program's intervals over the GPU's work: in the whole run, and around one reading.
Document timeline_chart(const ProgramCheck& check);
Document close_up_chart(const CheckFinding& finding);

/// The sectors or the banks that one warp hits.
Document warp_chart(const WarpAccess& warp, const std::string& where);

}  // namespace photofinish
