// So many samples, which one instruction moves.
#pragma once

namespace photofinish::kernels {

template <class T, int Count>
struct alignas(Count * sizeof(T)) Chunk {
  T sample[Count];
};

}  // namespace photofinish::kernels
