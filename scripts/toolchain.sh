# shellcheck shell=bash
# Sourced by the other scripts: installs what is missing, then builds. PHOTOFINISH_TOOLCHAIN overrides the choice of
# where packages come from: conda, apt, or none for a machine that has them already.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# The CUDA versions that conda can bring, newest first. Each has the oldest card that it compiles for, a GCC that it
# accepts, the nearest version of CUPTI and the Sanitizer API, and the packages of environment.yml that it goes without.
cuda_versions='13.0 7.5 13 13.1
12.9 6.0 13 12.9
12.8 6.0 13 12.8
12.6 6.0 13 12.6
12.4 6.0 13 12.4
12.2 6.0 12 12.2 cuda-nvtx-dev
12.1 6.0 12 12.1 cuda-nvtx-dev
12.0 6.0 12 12.1 cuda-nvtx-dev|libnpp-dev|libnvjpeg-dev'

conda_program() {
  command -v micromamba || command -v mamba || command -v conda
}

local_cards() {
  nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | grep -E '^[0-9]+\.[0-9]$' || true
}

# The first line of the table that the driver runs and the cards allow; the last if there is none.
choose_cuda() {
  local driver=${CONDA_OVERRIDE_CUDA:-$(nvidia-smi 2>/dev/null | sed -n 's/.*CUDA Version *: *\([0-9.]*\).*/\1/p')}
  awk -v driver="${driver:-99}" -v card="$(local_cards | sort -n | head -n 1)" \
    '{ line = $0 } $1 <= driver + 0 && (card == "" || $2 <= card + 0) { exit } END { print line }' <<<"$cuda_versions"
}

# environment.yml, for that line.
environment_for() {
  local cuda gcc left_out
  read -r cuda _ gcc _ left_out <<<"$1"
  sed -E "/^#|- ($left_out)$/d; s/cuda-version=.*/cuda-version=$cuda/; s/gxx_linux-64=.*/gxx_linux-64=$gcc/" \
    "$root/environment.yml"
}

# Creates the environment that this text describes, and prints where it is. That is outside the checkout, because its
# compilers break in a path with a space.
create_environment() {
  local what=$1 text=$2 program prefix
  prefix=${XDG_CACHE_HOME:-$HOME/.cache}/photofinish/env-$(sha256sum <<<"$text${CONDA_OVERRIDE_GLIBC:-}" | cut -c1-12)
  echo "$prefix"
  [[ ! -e $prefix/.complete ]] || return 0
  program=$(conda_program) || {
    echo "photofinish: none of micromamba, mamba and conda is on PATH; install one, or use apt." >&2
    return 1
  }
  echo "Installing $what into $prefix, once." >&2
  rm -rf "$prefix"
  mkdir -p "${prefix%/*}"
  echo "$text" >"$prefix.yml"
  # The version is chosen already. With a driver that is too old for any, the CPU variants still run.
  CONDA_OVERRIDE_CUDA=99 CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true \
    "$program" env create --prefix "$prefix" --file "$prefix.yml" >&2 && touch "$prefix/.complete"
}

enter_environment() {
  local prefix
  prefix=$(create_environment 'the compilers, the CUDA toolkit and the libraries (3.5 GB)' "$1") || return
  export PATH=$prefix/bin:$PATH CMAKE_PREFIX_PATH=$prefix
  export CXX=$prefix/bin/x86_64-conda-linux-gnu-g++ CUDACXX=$prefix/bin/nvcc
  export CUDAHOSTCXX=$CXX NVCC_CCBIN=$CXX CUDAToolkit_ROOT=$prefix
  # The libraries run against the environment's C++ runtime, which is newer than the one the compiler links.
  export LDFLAGS=-Wl,--allow-shlib-undefined
}

use_conda() {
  local versions version tools
  versions=$(choose_cuda)
  enter_environment "$(environment_for "$versions")" || return
  # These two have an environment to themselves, where their version need not be the toolkit's.
  version=$(cut -d ' ' -f 4 <<<"$versions")
  tools=$(create_environment 'CUPTI and the Sanitizer API' "channels: [conda-forge, nodefaults]
dependencies: [cuda-cupti-dev=$version, cuda-sanitizer-api=$version]") || return
  export CUPTI_ROOT=$tools/targets/x86_64-linux SANITIZER_API_ROOT=$tools/compute-sanitizer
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

apt_packages=(libopencv-core-dev libopencv-imgproc-dev libopencv-imgcodecs-dev libopenblas-openmp-dev libcli11-dev
  libfmt-dev libdw-dev libtiff-dev nlohmann-json3-dev libgtest-dev libgmock-dev)
grep -qs jammy /etc/os-release || apt_packages+=(libhwy-dev) # Ubuntu 22.04's is too old.

# shellcheck disable=SC2034
lint_packages=(clang-22 clang-format-22 clang-tidy-22 libomp-22-dev shellcheck git python3)

use_apt() {
  apt_install g++ cmake ninja-build "${apt_packages[@]}"
  # NVIDIA's installers put the toolkit here and leave PATH alone.
  export PATH=$PATH:/usr/local/cuda/bin
}

use_toolchain() {
  local found=apt
  # An Arm machine, such as a Jetson, needs the CUDA that came with its system.
  if [[ $(uname -m) == x86_64 ]] && conda_program >/dev/null; then found=conda; fi
  case ${PHOTOFINISH_TOOLCHAIN:-$found} in
    conda) use_conda ;;
    apt) use_apt ;;
    none) ;;
    *)
      echo "photofinish: PHOTOFINISH_TOOLCHAIN must be conda, apt or none." >&2
      return 2
      ;;
  esac
}

# build PRESET DIRECTORY TARGET: configures afresh when the toolchain or the cards have changed, then builds.
build() (
  local preset=$1 directory=$2 target=$3 settings
  cd "$root" || exit
  settings="$root $(command -v cmake) $(command -v nvcc || true) $(${CUDAHOSTCXX:-${CXX:-c++}} --version | head -n 1)"
  settings+=" ${PHOTOFINISH_WERROR:-} ${CUDAARCHS:-$(local_cards | sort -u)}"
  if [[ ! -e $directory/build.ninja || $(cat "$directory/toolchain" 2>/dev/null) != "$settings" ]]; then
    rm -rf "$directory"/CMake{Cache.txt,Files}
    cmake --preset "$preset" -B "$directory"
    echo "$settings" >"$directory/toolchain"
  fi
  NINJA_STATUS=${NINJA_STATUS:-'[%f of %t, %e s] '} cmake --build "$directory" --target "$target" --parallel "$(nproc)"
)
