// Colour to grey. The input has three channels, and the output one.
//
//   photofinish run gray --kernel my.cu --block 16,32x8
//
// There is one thread for each output pixel. Rows have no padding, and a colour pixel is blue, green, red.

__global__ void gray(const unsigned char* in, unsigned char* out, int width, int height, int channels) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;  // The last blocks may hang over the edge.

  const size_t pixel = size_t(y) * width + x;
  const unsigned char* bgr = in + pixel * channels;
  out[pixel] = 0.114f * bgr[0] + 0.587f * bgr[1] + 0.299f * bgr[2] + 0.5f;
}
