#include "app/machine/thread_count.hpp"

#include <cblas.h>
#include <omp.h>

#include <opencv2/core/utility.hpp>

namespace photofinish {

ThreadCount::ThreadCount(int count)
    : count_(count),
      before_{openblas_get_num_threads(), cv::getNumThreads(), omp_get_max_threads(), omp_get_dynamic()} {
  apply({count, count, count, 0});
}

ThreadCount::~ThreadCount() { apply(before_); }

void ThreadCount::apply(const Settings& settings) {
  openblas_set_num_threads(settings.openblas);
  cv::setNumThreads(settings.opencv);
  omp_set_dynamic(settings.openmp_is_dynamic);
  omp_set_num_threads(settings.openmp);  // Last, because the libraries may set it too.
}

}  // namespace photofinish
