// Any linear filter. `taps` holds `window` rows of `window` weights, which are not reversed.
//
//   photofinish run convolve --kernel my.cu --taps sharpen
//
// There is one thread for each output pixel. Rows have no padding, and a colour pixel is blue, green, red.

// Beyond an edge the image is mirrored, as in c b | a b c.
__device__ int mirror(int i, int length) {
  while (length > 1 && (i < 0 || i >= length)) i = i < 0 ? -i : 2 * (length - 1) - i;
  return length > 1 ? i : 0;
}

__global__ void convolve(const unsigned char* in, unsigned char* out, int width, int height, int channels,
                         const float* taps, int window) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;  // The last blocks may hang over the edge.

  for (int c = 0; c < channels; ++c) {
    float sum = 0;
    for (int j = 0; j < window; ++j) {
      const unsigned char* row = in + size_t(mirror(y + j - window / 2, height)) * width * channels;
      for (int i = 0; i < window; ++i)
        sum += taps[j * window + i] * row[mirror(x + i - window / 2, width) * channels + c];
    }
    out[(size_t(y) * width + x) * channels + c] = rintf(fminf(fmaxf(sum, 0), 255));
  }
}
