// White where a sample is above the level, and black elsewhere.
//
//   photofinish run threshold --kernel my.cu --level 100
//
// There is one thread for each output pixel. Rows have no padding, and a colour pixel is blue, green, red.

__global__ void threshold(const unsigned char* in, unsigned char* out, int width, int height, int channels,
                          int level) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;  // The last blocks may hang over the edge.

  const size_t first = (size_t(y) * width + x) * channels;
  for (int c = 0; c < channels; ++c) out[first + c] = in[first + c] > level ? 255 : 0;
}
