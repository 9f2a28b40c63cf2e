// The greatest sample of a square window, of those that are in the image.
//
//   photofinish run dilate --kernel my.cu --window 5
//
// There is one thread for each output pixel. Rows have no padding, and a colour pixel is blue, green, red.

__global__ void dilate(const unsigned char* in, unsigned char* out, int width, int height, int channels,
                       int window) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;  // The last blocks may hang over the edge.

  for (int c = 0; c < channels; ++c) {
    int greatest = 0;
    for (int row = max(y - window / 2, 0); row <= min(y + window / 2, height - 1); ++row) {
      for (int column = max(x - window / 2, 0); column <= min(x + window / 2, width - 1); ++column)
        greatest = max(greatest, in[(size_t(row) * width + column) * channels + c]);
    }
    out[(size_t(y) * width + x) * channels + c] = greatest;
  }
}
