// Bilinear resizing, from width × height to out_width × out_height.
//
//   photofinish run resize --kernel my.cu --scale 1.5
//
// There is one thread for each output pixel. Rows have no padding, and a colour pixel is blue, green, red.

// The two inputs between which an output's centre lies. OpenCV rounds their weights to 256ths.
struct Blend {
  int first, second;
  float weight;
};

__device__ Blend blend_for(int output, int length, int out_length) {
  const double position = fmin(fmax((output + 0.5) * length / out_length - 0.5, 0.0), length - 1.0);
  const int first = position;
  return {first, min(first + 1, length - 1), float(rint((position - first) * 256) / 256)};
}

__global__ void resize(const unsigned char* in, unsigned char* out, int width, int height, int channels,
                       int out_width, int out_height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= out_width || y >= out_height) return;  // The last blocks may hang over the edge.

  const Blend across = blend_for(x, width, out_width), down = blend_for(y, height, out_height);
  for (int c = 0; c < channels; ++c) {
    const auto along = [&](int row) {
      const unsigned char* samples = in + size_t(row) * width * channels + c;
      return samples[across.first * channels] * (1 - across.weight) +
             samples[across.second * channels] * across.weight;
    };
    out[(size_t(y) * out_width + x) * channels + c] =
        along(down.first) * (1 - down.weight) + along(down.second) * down.weight + 0.5f;
  }
}
