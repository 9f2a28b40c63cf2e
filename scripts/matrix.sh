#!/usr/bin/env bash
# Builds and tests the last commit on stand-ins for machines that people have. It needs Debian 12, root and micromamba, and
# takes about ten minutes a row on two cores. The rows' clones stay in build/matrix.
# Usage: scripts/matrix.sh [ROW...]
set -euo pipefail
# shellcheck source=scripts/toolchain.sh
source "$(dirname "$0")/toolchain.sh"
origin=$root

# The row, what its made-up nvidia-smi says of the driver and the card, and the code that the build must then choose.
rows='ubuntu-22.04 12.2 7.5 75-real
debian-12 13.0 9.0 90a-real
cuda-12.0 12.0 6.0 60-real
cuda-12.9 13.0 7.0 70-real
cuda-13.0 13.1 15.0 121-virtual
aarch64 - - -'

# The versions that Ubuntu 22.04 has, with Colab's CUDA, and no Highway. The notebook does the first build.
ubuntu-22.04() {
  enter_environment 'channels: [conda-forge, nodefaults]
dependencies: [cuda-version=12.2, cuda-nvcc, cuda-cudart-dev, libcublas-dev, libnpp-dev, gxx_linux-64=11, cmake=3.22, ninja,
  libopencv=4.5, openblas=*=openmp*, cli11=2.3.1, fmt=8, nlohmann_json=3.10, gtest=1.11, gmock,
  elfutils=0.186, cuda-cupti-dev, nbconvert, ipykernel]'
  export PHOTOFINISH_TOOLCHAIN=none
  # This machine's own packages must not stand in for those that are missing.
  echo 'set(CMAKE_DISABLE_FIND_PACKAGE_hwy ON)' >toolchain.cmake
  export CMAKE_TOOLCHAIN_FILE=$PWD/toolchain.cmake
  sed "s|repository = \\\\\"\\\\\"|repository = \\\\\"file://$origin\\\\\"|" photofinish/examples/colab.ipynb >colab.ipynb
  jupyter nbconvert --execute --to html colab.ipynb
}

# Debian's own packages and CMake, with the CUDA toolkit that is installed here.
debian-12() { export PHOTOFINISH_TOOLCHAIN=apt; }

# An old cluster, with a P100.
cuda-12.0() { export PHOTOFINISH_TOOLCHAIN=conda CONDA_OVERRIDE_GLIBC=2.17; }

# A new driver with a V100, which CUDA 13 has dropped.
cuda-12.9() { export PHOTOFINISH_TOOLCHAIN=conda CONDA_OVERRIDE_GLIBC=2.28; }

# A card that is newer than the toolkit.
cuda-13.0() { export PHOTOFINISH_TOOLCHAIN=conda; }

# Debian's packages for Arm, a cross compiler, and qemu to run what it makes.
aarch64() {
  apt_install g++-aarch64-linux-gnu qemu-user-static binfmt-support mmdebstrap cmake ninja-build
  [[ -e /proc/sys/fs/binfmt_misc/qemu-aarch64 ]] || update-binfmts --enable qemu-aarch64
  local system=${XDG_CACHE_HOME:-$HOME/.cache}/photofinish/aarch64
  [[ -d $system ]] || mmdebstrap --variant=extract --architectures=arm64 --include="${apt_packages[*]}" bookworm "$system"
  local libraries=$system/usr/lib/aarch64-linux-gnu
  local search=$libraries:$libraries/openblas-openmp:$system/usr/lib:$system/lib/aarch64-linux-gnu
  cat >toolchain.cmake <<END
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_CXX_FLAGS_INIT "-idirafter $system/usr/include -idirafter $system/usr/include/aarch64-linux-gnu")
set(CMAKE_LIBRARY_ARCHITECTURE aarch64-linux-gnu)
set(CMAKE_FIND_ROOT_PATH $system)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(PHOTOFINISH_CUDA OFF CACHE BOOL "")
END
  # A cross compiler has no native CPU, so it is told of the one that qemu plays.
  # shellcheck disable=SC2016
  printf '#!/bin/bash\nexec aarch64-linux-gnu-g++ "${@/-mcpu=native/-mcpu=neoverse-n1}"\n' >bin/arm-c++
  chmod +x bin/arm-c++
  export PHOTOFINISH_TOOLCHAIN=none CMAKE_TOOLCHAIN_FILE=$PWD/toolchain.cmake CXX=$PWD/bin/arm-c++
  export LDFLAGS=-Wl,-rpath-link,$search QEMU_LD_PREFIX=$system QEMU_SET_ENV=LD_LIBRARY_PATH=$search QEMU_CPU=neoverse-n1
  # This machine's nvcc builds for x86. And under qemu, posix_spawn() cannot say that a program is missing,
  # and a process cannot limit its own addresses.
  ln -s /bin/false bin/nvcc
  left_out=(--exclude-regex 'AMissingProgram|StatusOneIfOneFails')
}

try_row() (
  local name=$1 driver=$2 card=$3 code=$4 folder=$origin/build/matrix/$1 left_out=()
  rm -rf "$folder"
  mkdir -p "$folder/bin"
  cd "$folder"
  git clone --quiet "file://$origin" photofinish
  # shellcheck disable=SC2016 # $1 is the made-up program's own.
  printf '#!/bin/sh\nif [ "$1" ]; then echo %s; else echo "CUDA Version: %s"; fi\n' "$card" "$driver" >bin/nvidia-smi
  chmod +x bin/nvidia-smi
  export PATH=$folder/bin:$PATH PHOTOFINISH_WERROR=ON
  "$name"
  photofinish/test.sh --parallel "$(nproc)" "${left_out[@]}"
  use_toolchain
  cmake --install photofinish/build --prefix installed
  installed/bin/photofinish run blur matmul --size 100 --iterations 6 --json race.json
  [[ $code == - ]] || grep "\"gpu_architectures\": \"$code\"" race.json
  [[ $name != cuda-* ]] || grep "\"toolkit\": \"${name#cuda-}\." race.json
)

mapfile -t names < <(cut -d ' ' -f 1 <<<"$rows")
(($#)) || set -- "${names[@]}"
for name in "$@"; do
  row=$(grep "^$name " <<<"$rows") || {
    echo "There is no row '$name'; choose from ${names[*]}." >&2
    exit 2
  }
  echo "== $name"
  # shellcheck disable=SC2086 # The row's words are the arguments.
  try_row $row
  echo "== $name passed"
done
