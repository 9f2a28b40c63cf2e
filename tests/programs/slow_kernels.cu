// A kernel for each cause that `explain` knows, and its mended twin. The argument chooses the pair.
#include <unistd.h>

#include <cstdio>
#include <ctime>
#include <string>

constexpr int count = 1 << 24;
constexpr int side = 4096;

__device__ int thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

template <bool mended>
__global__ void product(const float* a, const float* b, float* c, int n) {
  const int x = thread_index(), y = blockIdx.y * blockDim.y + threadIdx.y;
  const int row = mended ? y : x, column = mended ? x : y;
  if (x >= n || y >= n) return;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

__global__ void scatter(const float* in, float* out) {
  const int x = thread_index();
  for (int y = blockIdx.y * 32 + threadIdx.y; y < blockIdx.y * 32 + 32; y += 8)
    out[x * side + y] = in[y * side + x];
}

template <bool mended>
__global__ void turn(const float* in, float* out) {
  __shared__ float tile[32][32 + mended];
  const int x = threadIdx.x, left = blockIdx.x * 32, top = blockIdx.y * 32;
  for (int y = threadIdx.y; y < 32; y += 8) tile[y][x] = in[(top + y) * side + left + x];
  __syncthreads();
  for (int y = threadIdx.y; y < 32; y += 8) out[(left + y) * side + top + x] = tile[x][y];
}

template <bool mended>
__global__ void histogram(const unsigned* in, unsigned* bins) {
  __shared__ unsigned own[256];
  own[threadIdx.x] = 0;
  __syncthreads();
  for (int i = thread_index(); i < count; i += gridDim.x * 256)
    atomicAdd((mended ? own : bins) + ((in[i] + i * 2654435761U) >> 24), 1);
  __syncthreads();
  if (mended) atomicAdd(bins + threadIdx.x, own[threadIdx.x]);
}

template <bool mended>
__global__ void window(const float* in, float* out, int turn) {
  float kept[16];
  for (int i = 0; i < 16; ++i) kept[i] = in[thread_index() + i * (count / 16)];
  float sum = 0;
  for (int i = 0; i < 16; ++i) sum = sum * 0.5F + kept[mended ? i : (i + turn * threadIdx.x) % 16];
  out[thread_index()] = sum;
}

template <bool mended>
__global__ void twice(const float* in, float* out, int n) {
  for (int i = thread_index(); i < n; i += gridDim.x * blockDim.x) out[i] = 2 * in[i];
}

template <bool mended>
__global__ void series(float* out) {
  float value = thread_index();
  for (int i = 0; i < 2000; ++i) value = value * 0.999F + 1;
  out[thread_index()] = value;
}

/// Lane n takes the value at n / sharing * stride.
template <class Value, int sharing, int stride>
__global__ void wide_reads(float* out) {
  __shared__ Value values[2048];
  for (int i = threadIdx.x; i < 2048; i += 256) values[i] = Value{1.0F * i};
  __syncthreads();
  Value sum{};
  for (int i = 0; i < 256; ++i) {
    const Value value = values[threadIdx.x % 32 / sharing * stride + i];
    for (int part = 0; part < int{sizeof value / 4}; ++part) (&sum.x)[part] += (&value.x)[part];
  }
  for (int part = 1; part < int{sizeof sum / 4}; ++part) sum.x *= (&sum.x)[part];
  out[thread_index()] = sum.x;
}

float* floats() {
  float* values;
  cudaMalloc(&values, count * sizeof(float));
  cudaMemset(values, 0, count * sizeof(float));
  return values;
}

void launch(const std::string& name, float* a, float* b, float* c) {
  const dim3 tiles(side / 32, side / 32), tile(32, 8);
  if (name == "uncoalesced" || name == "long") {
    const int n = name == "long" ? side : 1000;
    product<false><<<dim3((n + 31) / 32, (n + 31) / 32), dim3(32, 32)>>>(a, b, c, n);
    if (n < side) product<true><<<dim3(32, 32), dim3(32, 32)>>>(a, b, c, n);
  } else if (name == "transposes") {
    scatter<<<tiles, tile>>>(a, c);
    turn<false><<<tiles, tile>>>(a, c);
    turn<true><<<tiles, tile>>>(a, c);
  } else if (name == "atomic-contention") {
    histogram<false><<<1024, 256>>>(reinterpret_cast<unsigned*>(a), reinterpret_cast<unsigned*>(c));
    for (int i = 0; i < 8; ++i)
      histogram<true><<<512, 256>>>(reinterpret_cast<unsigned*>(a), reinterpret_cast<unsigned*>(c));
  } else if (name == "local-memory") {
    window<false><<<count / 16 / 256, 256>>>(a, c, 1);
    window<true><<<count / 16 / 256, 256>>>(a, c, 1);
  } else if (name == "idle-lanes") {
    series<false><<<1 << 17, 8>>>(c);
    series<true><<<1 << 12, 256>>>(c);
  } else if (name == "few-blocks") {
    twice<false><<<8, 256>>>(a, c, count);
    for (int i = 0; i < 8; ++i) twice<true><<<4096, 256>>>(a, c, count);
  } else if (name == "low-occupancy") {
    twice<false><<<8192, 64, 40000>>>(a, c, count);
    twice<true><<<8192, 256>>>(a, c, count);
  } else if (name == "small-blocks") {
    twice<false><<<count / 32, 32>>>(a, c, count);
    twice<true><<<count / 256, 256>>>(a, c, count);
  } else if (name == "short-kernel") {
    for (int i = 0; i < 1000; ++i) twice<false><<<4, 256>>>(a, c, 1024);
  } else if (name == "million") {
    for (int i = 0; i < 1000000; ++i) twice<false><<<4, 256>>>(a, c, 1024);
  } else if (name == "neighbour") {  // Keeps the card busy while a file is there, for a minute at most.
    for (const auto start = std::time(nullptr);
         access("busy", F_OK) == 0 && std::time(nullptr) < start + 60;) {
      for (int i = 0; i < 100; ++i) scatter<<<tiles, tile>>>(a, c);
      cudaDeviceSynchronize();
    }
  } else if (name == "wide-reads") {
    wide_reads<float4, 1, 1><<<1024, 256>>>(c);
    wide_reads<float4, 2, 1><<<1024, 256>>>(c);
    wide_reads<float4, 32, 1><<<1024, 256>>>(c);
    wide_reads<float4, 1, 2><<<1024, 256>>>(c);
    wide_reads<float4, 4, 8><<<1024, 256>>>(c);
    wide_reads<float2, 1, 1><<<1024, 256>>>(c);
    wide_reads<float2, 2, 1><<<1024, 256>>>(c);
    wide_reads<float2, 1, 4><<<1024, 256>>>(c);
  } else if (name == "graph") {
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t ready;
    cudaStreamCreate(&stream);
    turn<false><<<tiles, tile, 0, stream>>>(a, c);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    turn<false><<<tiles, tile, 0, stream>>>(a, c);
    turn<true><<<tiles, tile, 0, stream>>>(a, c);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiateWithFlags(&ready, graph, 0);
    for (int i = 0; i < 3; ++i) cudaGraphLaunch(ready, stream);
  }
}

/// Without an argument it reads the name from standard input. It empties ran.txt, and fills it at its end.
int main(int argc, char** argv) {
  char typed[32] = "";
  if (argc < 2 && std::scanf("%31s", typed) != 1) return 1;
  std::FILE* log = std::fopen("ran.txt", "w");
  launch(argc < 2 ? typed : argv[1], floats(), floats(), floats());
  const cudaError_t status = cudaDeviceSynchronize();
  std::fputs("to its end", log);
  return status;
}
