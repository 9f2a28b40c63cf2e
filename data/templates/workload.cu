// A workload of your own: y = alpha · x + y. Save it as saxpy.cu, and race it:
//
//   photofinish run saxpy.cu --size 1024..16777216 --html saxpy.html
#include <photofinish/photofinish.hpp>

__global__ void saxpy(int n, float alpha, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += alpha * x[i];
}

void workload(photofinish::Case& c) {
  const int n = c.size(1 << 24);               // Or from --size.
  const float alpha = c.param("alpha", 2.0F);  // Or from --param alpha=0.5.
  const auto x = c.input<float>("x", n);
  const auto y = c.in_out<float>("y", n);  // Every call finds it as it was at first.
  c.flops(2.0 * n);

  c.reference("loop", [=](photofinish::Call call) {  // The right answer. It races too.
    for (int i = 0; i < n; ++i) call[y][i] += alpha * call[x][i];
  });
  c.cpu("openmp", [=](photofinish::Call call) {
#pragma omp parallel for
    for (int i = 0; i < n; ++i) call[y][i] += alpha * call[x][i];
  });
  c.gpu("kernel", [=](photofinish::Call call) {  // Here call[x] is a pointer to the card's memory.
    saxpy<<<(n + 255) / 256, 256, 0, call.stream>>>(n, alpha, call[x], call[y]);
  });
}
