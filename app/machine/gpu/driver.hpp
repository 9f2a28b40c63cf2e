// Checked calls of CUDA's driver API, which can do a few things that the runtime cannot.
#pragma once

#include <cuda.h>

#include "app/machine/gpu/cuda.hpp"
#include "kernels/common/driver.cuh"

namespace photofinish::gpu {

/// The driver's codes for errors are the runtime's.
template <class Pointer>
void call_driver(const char* name, auto... arguments) {
  const auto function = kernels::driver_function<Pointer>(name);
  if (function == nullptr) throw std::runtime_error(std::string("the driver has no ") + name + "; update it");
  check(static_cast<cudaError_t>(function(arguments...)));
}

#define DRIVER(name, ...) ::photofinish::gpu::call_driver<decltype(&(name))>(#name, __VA_ARGS__)

inline int function_attribute(CUfunction function, CUfunction_attribute which) {
  int value = 0;
  DRIVER(cuFuncGetAttribute, &value, which, function);
  return value;
}

}  // namespace photofinish::gpu
