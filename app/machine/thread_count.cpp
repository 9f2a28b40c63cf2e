#include "app/machine/thread_count.hpp"

#include <cblas.h>
#include <fmt/format.h>
#include <malloc.h>
#include <omp.h>

#include <algorithm>
#include <opencv2/core/utility.hpp>

#include "app/machine/host.hpp"
#include "photofinish/errors.hpp"

namespace photofinish {

namespace {

/// A library that cannot get a thread's memory ends the process, so this has to be known beforehand. OpenBLAS
/// maps 128 MiB for each thread that it does not yet have, and there is a stack in OpenMP's pool and one in
/// OpenCV's.
int threads_that_fit(double free_bytes) {
  constexpr double buffer_bytes = 0x1p27;
  constexpr double stacks_bytes = 2 * 0x1p23;
  constexpr double spare_bytes = 0x1p28;
  const double room = free_bytes + openblas_get_num_threads() * buffer_bytes - spare_bytes;
  return static_cast<int>(std::clamp(room / (buffer_bytes + stacks_bytes), 1.0, 1e6));
}

int chosen_count(std::optional<int> asked) {
  const std::optional<double> free_bytes = free_address_bytes();
  if (!free_bytes) return asked.value_or(allowed_threads());
  const int most = threads_that_fit(*free_bytes);
  if (asked && *asked > most)
    throw UsageError(fmt::format(
        "--threads {}: ulimit -v leaves room for at most {}; use fewer, or raise that limit", *asked, most));
  return asked.value_or(std::min(allowed_threads(), most));
}

}  // namespace

ThreadCount::ThreadCount(std::optional<int> count)
    : count_(chosen_count(count)),
      before_{openblas_get_num_threads(), cv::getNumThreads(), omp_get_max_threads(), omp_get_dynamic()} {
  // Otherwise malloc takes another 64 MiB of addresses for each thread. This cannot be undone.
  if (free_address_bytes()) mallopt(M_ARENA_MAX, 1);
  apply({count_, count_, count_, 0});
}

ThreadCount::~ThreadCount() { apply(before_); }

void ThreadCount::apply(const Settings& settings) {
  openblas_set_num_threads(settings.openblas);
  cv::setNumThreads(settings.opencv);
  omp_set_dynamic(settings.openmp_is_dynamic);
  omp_set_num_threads(settings.openmp);  // Last, because the libraries may set it too.
}

}  // namespace photofinish
