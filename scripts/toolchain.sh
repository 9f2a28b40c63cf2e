# shellcheck shell=bash
# Sourced by run.sh, test.sh and scripts/bundle.sh: installs what is missing, then builds.
# PHOTOFINISH_TOOLCHAIN=conda or apt overrides the choice between the two sources of packages.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

conda_program() {
  command -v micromamba || command -v mamba || command -v conda
}

# The environment lives outside the checkout, because its compilers break in a path with a space.
use_conda() {
  local program digest prefix
  digest=$(grep -v '^#' "$root/environment.yml" | sha256sum | cut -c1-12)
  prefix=${XDG_CACHE_HOME:-$HOME/.cache}/photofinish/env-$digest
  if [[ ! -e $prefix/.complete ]]; then
    program=$(conda_program) || {
      echo "photofinish: none of micromamba, mamba and conda is on PATH; install one, or use apt." >&2
      return 1
    }
    echo "Installing the compilers, the CUDA toolkit and the libraries into $prefix (once, about 3.5 GB)."
    rm -rf "$prefix"
    CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true "$program" env create --prefix "$prefix" --file "$root/environment.yml"
    touch "$prefix/.complete"
  fi
  export PATH=$prefix/bin:$PATH CMAKE_PREFIX_PATH=$prefix
  export CXX=$prefix/bin/x86_64-conda-linux-gnu-g++ CUDACXX=$prefix/bin/nvcc
  export CUDAHOSTCXX=$CXX NVCC_CCBIN=$CXX CUDAToolkit_ROOT=$prefix
  # The libraries run against the environment's C++ runtime, which is newer than the one the compiler links.
  export LDFLAGS=-Wl,--allow-shlib-undefined
}

apt_install() {
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ! command -v apt-get >/dev/null; then
    echo "photofinish: this system has neither apt nor conda; install micromamba and run this again." >&2
    return 1
  fi
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}"
  "${as_root[@]}" apt-get update
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends "${missing[@]}"
}

use_apt() {
  apt_install g++ cmake ninja-build libopencv-core-dev libopencv-imgproc-dev libopencv-imgcodecs-dev \
    libopenblas-openmp-dev libhwy-dev libcli11-dev libfmt-dev nlohmann-json3-dev libgtest-dev libgmock-dev
  # NVIDIA's installers put the toolkit here and leave PATH alone.
  export PATH=$PATH:/usr/local/cuda/bin
}

use_toolchain() {
  local found=apt
  if conda_program >/dev/null; then found=conda; fi
  case ${PHOTOFINISH_TOOLCHAIN:-$found} in
    conda) use_conda ;;
    apt) use_apt ;;
    *)
      echo "photofinish: PHOTOFINISH_TOOLCHAIN must be conda or apt." >&2
      return 2
      ;;
  esac
}

# build PRESET DIRECTORY TARGET: configures afresh when the toolchain has changed, then builds.
build() (
  local preset=$1 directory=$2 target=$3 settings
  cd "$root" || exit
  settings="$root $(command -v cmake) $(command -v nvcc || true) ${PHOTOFINISH_WERROR:-}"
  if [[ ! -e $directory/build.ninja || $(cat "$directory/toolchain" 2>/dev/null) != "$settings" ]]; then
    cmake --preset "$preset" --fresh
    echo "$settings" >"$directory/toolchain"
  fi
  cmake --build "$directory" --target "$target" --parallel "$(nproc)"
)
