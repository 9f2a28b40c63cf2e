# The private toolchain that run.sh and test.sh create when micromamba, mamba or conda is on PATH. For an older
# driver or card, they put in other versions from the table in scripts/toolchain.sh.
name: photofinish
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cuda-version=13.0
  - cuda-nvcc
  - cuda-cudart-dev
  - cuda-nvtx-dev
  - libcublas-dev
  - libnpp-dev
  - libnvjpeg-dev
  - gxx_linux-64=13
  - sysroot_linux-64<=2.28
  - cmake
  - ninja
  - libopencv=4.*=headless*
  - openblas=*=openmp*
  - libhwy
  - cli11
  - fmt
  - nlohmann_json
  - elfutils
  - gtest
  - gmock
