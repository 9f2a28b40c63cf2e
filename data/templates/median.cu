// The median of a square window. Beyond an edge, the last pixel repeats.
//
//   photofinish run median --kernel my.cu --window 5
//
// There is one thread for each output pixel. Rows have no padding, and a colour pixel is blue, green, red.

__global__ void median(const unsigned char* in, unsigned char* out, int width, int height, int channels,
                       int window) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;  // The last blocks may hang over the edge.

  for (int c = 0; c < channels; ++c) {
    // Each value is put in its place among those before it.
    unsigned char sorted[51 * 51];
    for (int n = 0; n < window * window; ++n) {
      const int row = min(max(y + n / window - window / 2, 0), height - 1);
      const int column = min(max(x + n % window - window / 2, 0), width - 1);
      const unsigned char value = in[(size_t(row) * width + column) * channels + c];
      int place = n;
      for (; place > 0 && sorted[place - 1] > value; --place) sorted[place] = sorted[place - 1];
      sorted[place] = value;
    }
    out[(size_t(y) * width + x) * channels + c] = sorted[window * window / 2];
  }
}
