// Independent jobs on a pool of threads.
#pragma once

#include <algorithm>
#include <atomic>
#include <functional>
#include <future>
#include <thread>
#include <vector>

namespace photofinish {

/// Calls `job(i)` for each i below `count`, on so many threads. `finished(i)` is called on this one, in
/// order. A job's exception is passed on, and no more jobs then start.
inline void in_parallel(std::size_t count, int threads, const std::function<void(std::size_t)>& job,
                        const std::function<void(std::size_t)>& finished) {
  std::vector<std::packaged_task<void()>> tasks;
  std::vector<std::future<void>> results(count);
  for (std::size_t i = 0; i < count; ++i) results[i] = tasks.emplace_back([&job, i] { job(i); }).get_future();
  std::atomic<std::size_t> next = 0;
  std::vector<std::jthread> pool(std::min<std::size_t>(count, threads));
  for (std::jthread& thread : pool) {
    thread = std::jthread([&](const std::stop_token& stop) {
      for (std::size_t i = next++; i < count && !stop.stop_requested(); i = next++) tasks[i]();
    });
  }
  for (std::size_t i = 0; i < count; ++i) {
    results[i].get();
    finished(i);
  }
}

}  // namespace photofinish
