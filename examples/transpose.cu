// A slow transpose, for the lesson in docs/explain.md. Build it with -DEDITS=1, 2 or 3 to make that many of
// its edits.
#ifndef EDITS
#define EDITS 0
#endif

constexpr int n = 4096;

__global__ void transpose(const float* in, float* out) {
  const int x = threadIdx.x;
  for (int index = blockIdx.x; index < n / 32 * (n / 32); index += gridDim.x) {
    const int left = index % (n / 32) * 32, top = index / (n / 32) * 32;
#if EDITS < 2
    for (int y = threadIdx.y, i = 0; i < 4; ++i, y += 8)
      out[(left + x) * n + top + y] = in[(top + y) * n + left + x];
#else
    __shared__ float tile[32][EDITS < 3 ? 32 : 33];
    for (int y = threadIdx.y, i = 0; i < 4; ++i, y += 8) tile[y][x] = in[(top + y) * n + left + x];
    __syncthreads();
    for (int y = threadIdx.y, i = 0; i < 4; ++i, y += 8) out[(left + y) * n + top + x] = tile[x][y];
    __syncthreads();
#endif
  }
}

int main() {
  float *in, *out;
  cudaMalloc(&in, sizeof(float) * n * n);
  cudaMalloc(&out, sizeof(float) * n * n);
  const int blocks = EDITS < 1 ? 8 : n / 32 * (n / 32);
  transpose<<<blocks, dim3(32, 8)>>>(in, out);
  return cudaDeviceSynchronize();
}
