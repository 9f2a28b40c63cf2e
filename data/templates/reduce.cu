// The sum of n floats.
//
//   photofinish run reduce --kernel my.cu --zero-output --block 64x1,256x1,1024x1
//
// There is one thread for each value. A block halves its values until one is left, and adds that to the
// total, which must therefore start at zero. The number of threads in a block is a power of two.
__global__ void reduce(const float* in, float* out, int n) {
  __shared__ float sums[1024];
  const int own = threadIdx.x;
  const int i = blockIdx.x * blockDim.x + own;
  sums[own] = i < n ? in[i] : 0;
  for (int half = blockDim.x / 2; half > 0; half /= 2) {
    __syncthreads();  // The last step's sums are all there.
    if (own < half) sums[own] += sums[own + half];
  }
  if (own == 0) atomicAdd(out, sums[0]);
}
