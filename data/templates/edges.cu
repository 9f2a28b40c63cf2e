// Grey, a 5×5 blur and Sobel, in one pass. The input has three channels, and the output one.
// Each stage rounds as OpenCV does, since Sobel would magnify any difference.
//
//   photofinish run edges --kernel my.cu --block 16,32x8
//
// There is one thread for each output pixel. Rows have no padding, and a colour pixel is blue, green, red.

// Beyond an edge the image is mirrored, as in c b | a b c.
__device__ int mirror(int i, int length) {
  while (length > 1 && (i < 0 || i >= length)) i = i < 0 ? -i : 2 * (length - 1) - i;
  return length > 1 ? i : 0;
}

__global__ void edges(const unsigned char* in, unsigned char* out, int width, int height, int channels) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;  // The last blocks may hang over the edge.

  const auto grey = [&](int dx, int dy) {
    const unsigned char* bgr =
        in + (size_t(mirror(y + dy, height)) * width + mirror(x + dx, width)) * channels;
    return (3735 * bgr[0] + 19235 * bgr[1] + 9798 * bgr[2] + 16384) >> 15;
  };
  const auto at = [&](int dx, int dy) {
    const int taps[] = {1, 4, 6, 4, 1};
    int sum = 128;
    for (int j = 0; j < 5; ++j) {
      for (int i = 0; i < 5; ++i) sum += taps[j] * taps[i] * grey(dx + i - 2, dy + j - 2);
    }
    return sum >> 8;
  };
  const int gx = at(1, -1) + 2 * at(1, 0) + at(1, 1) - at(-1, -1) - 2 * at(-1, 0) - at(-1, 1);
  const int gy = at(-1, 1) + 2 * at(0, 1) + at(1, 1) - at(-1, -1) - 2 * at(0, -1) - at(1, -1);
  out[size_t(y) * width + x] = min(abs(gx) + abs(gy), 255);
}
