// c = a + b, for arrays of n floats.
//
//   photofinish run add --kernel my.cu --block 64x1,256x1,1024x1
//
// There is one thread for each value.
__global__ void add(const float* a, const float* b, float* c, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];  // The last block may hang over the end.
}
