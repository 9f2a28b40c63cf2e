// Symptom: The GPU is slower than one CPU core.
//
// Why: A process's first CUDA calls start the driver, make a context and load code, and cuBLAS loads more for
// its handle and on its first call. That is paid once, so warm up before timing, or pay it on a background
// thread while the host loads its data. On an idle card the driver may have to start the card too; an
// administrator avoids that with persistence mode (nvidia-persistenced), as pgcudainit once did. photofinish
// changes no setting, and holds the card open during this experiment, so that part is not shown.
#include <chrono>
#include <future>
#include <numeric>
#include <thread>

#include "app/machine/gpu/cublas.hpp"
#include "app/pitfalls/gpu/bench.hpp"
#include "app/support/random_matrix.hpp"
#include "cpu/matmul/matmul.hpp"

namespace photofinish::pitfalls {
namespace {

constexpr MatmulShape shape{512, 512, 512};
constexpr std::array stage_names{"driver and context", "first kernel, with its module", "cublasCreate",
                                 "buffers and first cuBLAS call"};

struct HostMatrices {
  std::vector<float> a = random_matrix(shape.m, shape.k, seed, 0);
  std::vector<float> b = random_matrix(shape.k, shape.n, seed, 1);
  std::vector<float> c = std::vector<float>(a.size());
};

/// Starts CUDA on its first use, and notes when each stage of that ends.
class LazyGpu {
 public:
  explicit LazyGpu(int device) : device_(device) {}

  void multiply(HostMatrices& host) {
    const bool first = !cublas_;
    if (first) start(host.c.size());
    gpu::copy_async(std::as_bytes(std::span(host.a)), a_.data(), nullptr);
    gpu::copy_async(std::as_bytes(std::span(host.b)), b_.data(), nullptr);
    cublas_->multiply(a_.data(), b_.data(), c_.data(), shape);
    gpu::copy_async(std::as_bytes(c_.span()), host.c.data(), nullptr);
    gpu::finish(nullptr);
    if (first) marks_ns.push_back(wall_ns());
  }

  std::vector<double> marks_ns;

 private:
  void start(std::size_t values) {
    marks_ns = {wall_ns()};
    check(cudaSetDevice(device_));
    marks_ns.push_back(wall_ns());
    kernels::launch_empty(nullptr);
    gpu::finish(nullptr);
    marks_ns.push_back(wall_ns());
    cublas_ = std::make_unique<gpu::Cublas>(nullptr);
    marks_ns.push_back(wall_ns());
    for (DeviceBuffer<float>* buffer : {&a_, &b_, &c_}) *buffer = DeviceBuffer<float>(values);
  }

  int device_;
  std::unique_ptr<gpu::Cublas> cublas_;
  DeviceBuffer<float> a_, b_, c_;
};

/// The median of each of the numbers that a part returns.
std::vector<Estimate> over_fresh_processes(const std::string& part, int device) {
  std::vector<std::vector<double>> columns;
  for (int process = 0; process < fewest_for_interval; ++process) {
    const std::vector<double> numbers = in_fresh_process(part, device);
    columns.resize(numbers.size());
    for (std::size_t i = 0; i < numbers.size(); ++i) columns[i].push_back(numbers[i]);
  }
  std::vector<Estimate> estimates(columns.size());
  std::ranges::transform(columns, estimates.begin(), estimate_median);
  return estimates;
}

}  // namespace

std::vector<double> start_cold(int device) {
  HostMatrices matrices;
  LazyGpu gpu(device);
  // [wrong]
  const double start = wall_ns();
  gpu.multiply(matrices);  // The first CUDA calls of the process.
  const double cold_ns = wall_ns() - start;
  // [end]
  // [right]
  gpu.multiply(matrices);  // Warm up.
  const double warm_ns = wall_time_ns([&] { gpu.multiply(matrices); });
  // [end]
  std::vector<double> numbers{cold_ns, warm_ns};
  for (std::size_t i = 1; i < gpu.marks_ns.size(); ++i)
    numbers.push_back(gpu.marks_ns[i] - gpu.marks_ns[i - 1]);
  return numbers;
}

std::vector<double> start_in_background(int device) {
  HostMatrices matrices;
  HostMatrices dummy;
  LazyGpu gpu(device);
  // [right]
  auto ready = std::async(std::launch::async, [&] { gpu.multiply(dummy); });
  std::this_thread::sleep_for(std::chrono::seconds(1));  // Or load the real data.
  const double start = wall_ns();
  ready.get();
  // [end]
  check(cudaSetDevice(device));
  gpu.multiply(matrices);
  return {wall_ns() - start};
}

Findings cold_start(OpenMachine& machine) {
  const int device = Bench(machine).card.device;
  const std::vector<Estimate> cold = over_fresh_processes("start-cold", device);
  Findings findings{measured("512×512 product with its transfers, first call", cold.at(0)),
                    measured("after a warm-up", cold.at(1))};
  for (std::size_t i = 0; i < stage_names.size(); ++i)
    findings.details.push_back(measured(stage_names.at(i), cold.at(2 + i)));
  findings.details.push_back(measured("first call, started in the background 1 s earlier",
                                      over_fresh_processes("start-in-background", device).at(0)));

  HostMatrices host;
  const Estimate one_core = sample([&] {
    return wall_time_ns([&] { cpu::matmul_plain(host.a, host.b, host.c, shape, cpu::Threads::one); });
  });
  findings.details.push_back(measured("plain loops on one CPU core", one_core));
  findings.gaps = {{findings.wrong, findings.details.back(), 1}};
  return findings;
}

}  // namespace photofinish::pitfalls
