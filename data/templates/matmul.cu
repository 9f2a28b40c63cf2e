// C = A · B, where A is M×K, B is K×N and C is M×N, all row-major with no padding.
//
//   photofinish run matmul --kernel my.cu --block 8,16,32
//
// There is one thread for each element of C, and x runs along a row. The block's shape is also in the macros
// PHOTOFINISH_BLOCK_X and PHOTOFINISH_BLOCK_Y, for sizing shared arrays.
__global__ void matmul(const float* A, const float* B, float* C, int M, int N, int K) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= M || column >= N) return;  // The last blocks may hang over the edge.

  float sum = 0;
  for (int k = 0; k < K; ++k) sum += A[ptrdiff_t(row) * K + k] * B[ptrdiff_t(k) * N + column];
  C[ptrdiff_t(row) * N + column] = sum;
}
