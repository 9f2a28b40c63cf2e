// How often each of 256 values occurs. Threads that count the same value wait for each other, so the time
// depends on the data: try --param spread=256,4,1.
#include <algorithm>
#include <photofinish/photofinish.hpp>

constexpr int bins = 256;

__global__ void count_in_global_memory(const unsigned char* values, int n, unsigned* counts) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(&counts[values[i]], 1);
}

/// Each block has one thread for each bin, and counts by itself first.
__global__ void count_in_shared_memory(const unsigned char* values, int n, unsigned* counts) {
  __shared__ unsigned own[bins];
  own[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * bins + threadIdx.x; i < n; i += gridDim.x * bins) atomicAdd(&own[values[i]], 1);
  __syncthreads();
  atomicAdd(&counts[threadIdx.x], own[threadIdx.x]);
}

void workload(photofinish::Case& c) {
  using photofinish::Call;
  c.summary("A histogram of bytes");
  const int n = c.size(1 << 24);
  const int spread = c.param("spread", bins, {"How many different values there are", 1, bins});
  const auto values =
      c.input<unsigned char>("values", n, [=](std::size_t, double random) { return spread * random; });
  const auto counts = c.output<unsigned>("counts", bins);

  c.reference("loop", [=](Call call) {
    std::fill_n(call[counts], bins, 0);
    for (int i = 0; i < n; ++i) ++call[counts][call[values][i]];
  });
  const int blocks = (n + bins - 1) / bins;
  c.gpu("global", [=](Call call) {
    cudaMemsetAsync(call[counts], 0, bins * sizeof(unsigned), call.stream);
    count_in_global_memory<<<blocks, bins, 0, call.stream>>>(call[values], n, call[counts]);
  });
  c.gpu("shared", [=](Call call) {
    cudaMemsetAsync(call[counts], 0, bins * sizeof(unsigned), call.stream);
    count_in_shared_memory<<<std::min(blocks, 1024), bins, 0, call.stream>>>(call[values], n, call[counts]);
  });
}

int main(int argc, char** argv) { return photofinish::main(argc, argv, {{"histogram", workload}}); }
