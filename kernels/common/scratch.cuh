// Deals out one scratch buffer in aligned pieces. Without a buffer, it only adds up their sizes.
#pragma once

#include <cstddef>

#include "operators/shapes.hpp"

namespace photofinish::kernels {

class Scratch {
 public:
  explicit Scratch(std::byte* buffer = nullptr) : buffer_(buffer) {}

  template <class T>
  T* take(std::size_t count) {
    T* piece = buffer_ == nullptr ? nullptr : reinterpret_cast<T*>(buffer_ + taken_);
    taken_ += round_up<std::size_t>(count * sizeof(T), 256);
    return piece;
  }

  [[nodiscard]] std::size_t bytes_taken() const { return taken_; }

 private:
  std::byte* buffer_;
  std::size_t taken_ = 0;
};

}  // namespace photofinish::kernels
