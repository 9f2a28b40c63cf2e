#include "app/engine/frames/frame_batch.hpp"

#include <atomic>
#include <exception>
#include <opencv2/core/utility.hpp>

namespace photofinish {
namespace {

void call_on_frame(const detail::Function& function, FrameBatch batch, Call call, int frame) {
  const std::array buffers{call.buffers[0] + frame * batch.input_bytes,
                           call.buffers[1] + frame * batch.output_bytes};
  call.buffers = buffers.data();
  function(call);
}

detail::Function frames_in_turn(FrameBatch batch, detail::Function function) {
  return [batch, function = std::move(function)](const Call& call) {
    for (int frame = 0; frame < batch.frames; ++frame) call_on_frame(function, batch, call, frame);
  };
}

/// One copy of the code for each thread that can get a frame. Each believes that it has the only thread.
std::vector<detail::Function> set_up_for_each_thread(FrameBatch batch, const detail::SetUp& one_frame,
                                                     detail::Prepared& whole) {
  std::vector<detail::Function> functions(std::min(batch.frames, omp_get_max_threads()));
  const int threads = omp_get_max_threads();
  omp_set_num_threads(1);
  for (detail::Function& function : functions) {
    detail::Prepared own{.inputs = whole.inputs, .scratch_bytes = whole.scratch_bytes};
    Setup setup(own);
    function = one_frame(setup);
    whole.scratch_bytes = own.scratch_bytes;
  }
  omp_set_num_threads(threads);
  return functions;
}

void share_out_frames(FrameBatch batch, const std::vector<detail::Function>& functions, const Call& call) {
  std::atomic<int> next = 0;
  std::exception_ptr error;  // None may leave a parallel region.
#pragma omp parallel
  {
    omp_set_num_threads(1);
    const auto thread = static_cast<std::size_t>(omp_get_thread_num());
    try {
      for (int frame = 0; thread < functions.size() && (frame = next++) < batch.frames;)
        call_on_frame(functions[thread], batch, call, frame);
    } catch (...) {
#pragma omp critical
      error = std::current_exception();
    }
  }
  if (error) std::rethrow_exception(error);
}

}  // namespace

detail::SetUp for_each_frame(FrameBatch batch, detail::SetUp one_frame, cpu::Threads threads) {
  if (batch.frames == 1) return one_frame;
  return [=](Setup& setup) -> detail::Function {
    detail::Prepared& prepared = setup.prepared;
    if (prepared.one_frame) return one_frame(setup);
    detail::Function in_turn = frames_in_turn(batch, one_frame(setup));
    if (prepared.fallback) prepared.fallback = frames_in_turn(batch, prepared.fallback);
    if (threads == cpu::Threads::one || omp_get_max_threads() == 1) return in_turn;

    detail::Function shared_out =
        [batch, functions = set_up_for_each_thread(batch, one_frame, prepared)](const Call& call) {
          // Within one of its parallel loops, OpenCV runs all others on the thread that calls them.
          cv::parallel_for_({0, 1}, [&](const cv::Range&) { share_out_frames(batch, functions, call); });
        };
    prepared.alternatives = {{"all threads on one frame after another", in_turn},
                             {"a thread for each frame", shared_out}};
    return 2 * batch.frames >= omp_get_max_threads() ? shared_out : in_turn;
  };
}

}  // namespace photofinish
