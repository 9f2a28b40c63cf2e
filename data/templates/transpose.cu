// The transpose of a matrix with so many rows and columns. Both matrices are row-major, with no padding.
//
//   photofinish run transpose --kernel my.cu --block 8,16,32x8
//
// There is one thread for each element of the input, and x runs along its rows. So the reads of a warp lie
// side by side, and its writes a whole row apart.
__global__ void transpose(const float* in, float* out, int rows, int columns) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < rows && column < columns) out[column * rows + row] = in[row * columns + column];
}
