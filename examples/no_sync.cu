// A timing mistake for `photofinish check` to find: nvcc -O2 -g no_sync.cu && photofinish check -- ./a.out
#include <chrono>
#include <cstdio>

__global__ void iterate(float* values, int steps) {
  float value = blockIdx.x * blockDim.x + threadIdx.x;
  for (int step = 0; step < steps; ++step) value = value * 0.99F + 1;
  values[blockIdx.x * blockDim.x + threadIdx.x] = value;
}

int main() {
  constexpr int blocks = 16384, threads = 256;
  float* values = nullptr;
  cudaMalloc(&values, blocks * threads * sizeof(float));
  iterate<<<blocks, threads>>>(values, 1);
  cudaDeviceSynchronize();

  const auto start = std::chrono::steady_clock::now();
  iterate<<<blocks, threads>>>(values, 20'000);
  const auto stop = std::chrono::steady_clock::now();
  std::printf("The kernel took %.1f µs\n", std::chrono::duration<double, std::micro>(stop - start).count());
}
