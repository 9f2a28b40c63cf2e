// The strength of edges: |gx| + |gy| of the 3×3 Sobel gradients, at most 255.
//
//   photofinish run sobel --kernel my.cu --channels 3
//
// There is one thread for each output pixel. Rows have no padding, and a colour pixel is blue, green, red.

// Beyond an edge the image is mirrored, as in c b | a b c.
__device__ int mirror(int i, int length) {
  while (length > 1 && (i < 0 || i >= length)) i = i < 0 ? -i : 2 * (length - 1) - i;
  return length > 1 ? i : 0;
}

__global__ void sobel(const unsigned char* in, unsigned char* out, int width, int height, int channels) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;  // The last blocks may hang over the edge.

  for (int c = 0; c < channels; ++c) {
    const auto at = [&](int dx, int dy) {
      return in[(size_t(mirror(y + dy, height)) * width + mirror(x + dx, width)) * channels + c];
    };
    const int gx = at(1, -1) + 2 * at(1, 0) + at(1, 1) - at(-1, -1) - 2 * at(-1, 0) - at(-1, 1);
    const int gy = at(-1, 1) + 2 * at(0, 1) + at(1, 1) - at(-1, -1) - 2 * at(0, -1) - at(1, -1);
    out[(size_t(y) * width + x) * channels + c] = min(abs(gx) + abs(gy), 255);
  }
}
