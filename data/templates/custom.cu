// Your own operation, from an image to another of the same shape: here, the brightest of each 3×3 window.
// The function `reference` is the right answer, and the CPU baseline.
//
//   photofinish run custom --kernel my.cu --image photo.jpg
//
// There is one thread for each output pixel. Rows have no padding, and a colour pixel is blue, green, red.

__host__ __device__ unsigned char brightest(const unsigned char* in, int width, int height, int channels,
                                            int x, int y, int c) {
  unsigned char most = 0;
  for (int row = y - 1; row <= y + 1; ++row) {
    for (int column = x - 1; column <= x + 1; ++column) {
      if (row < 0 || row >= height || column < 0 || column >= width) continue;
      const unsigned char value = in[(size_t(row) * width + column) * channels + c];
      if (value > most) most = value;
    }
  }
  return most;
}

__global__ void custom(const unsigned char* in, unsigned char* out, int width, int height, int channels) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;  // The last blocks may hang over the edge.

  for (int c = 0; c < channels; ++c) {
    out[(size_t(y) * width + x) * channels + c] = brightest(in, width, height, channels, x, y, c);
  }
}

// Plain C++ with the same arguments. It is built with -O3 and OpenMP, and must write every output.
void reference(const unsigned char* in, unsigned char* out, int width, int height, int channels) {
#pragma omp parallel for
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      for (int c = 0; c < channels; ++c) {
        out[(size_t(y) * width + x) * channels + c] = brightest(in, width, height, channels, x, y, c);
      }
    }
  }
}
