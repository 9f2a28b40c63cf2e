// (x - mean) / std as x * scale + shift, into one plane of floats for each channel.
//
//   photofinish run normalize --kernel my.cu --mean 114 --std 57
//
// There is one thread for each output pixel. Rows have no padding, and a colour pixel is blue, green, red.

__global__ void normalize(const unsigned char* in, float* out, int width, int height, int channels,
                          const float* scale, const float* shift) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;  // The last blocks may hang over the edge.

  const size_t pixel = size_t(y) * width + x;
  for (int c = 0; c < channels; ++c)
    out[c * size_t(width) * height + pixel] = in[pixel * channels + c] * scale[c] + shift[c];
}
