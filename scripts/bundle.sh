#!/usr/bin/env bash
# Packs photofinish, its tests and their libraries into build/photofinish-bundle.tar.xz, which runs from any
# folder of a Linux host that has the same major version of the CUDA toolkit. It needs no network there.
# With --portable 12 or 13, the bundle is for every card of that CUDA and for glibc 2.28, and has no tests.
set -euo pipefail
# shellcheck source=scripts/toolchain.sh
source "$(dirname "$0")/toolchain.sh"

if (($# == 0)); then
  name=bundle directory=build programs=(photofinish photofinish-tests)
elif [[ $* == '--portable 12' ]]; then
  export CONDA_OVERRIDE_CUDA=12.9 CUDAARCHS='60-real;61-real;70-real;75-real;80-real;90a-real;100-real;120'
elif [[ $* == '--portable 13' ]]; then
  export CONDA_OVERRIDE_CUDA=13.0 CUDAARCHS='75-real;80-real;90a-real;100-real;120'
else
  echo "Usage: scripts/bundle.sh [--portable 12|13]" >&2
  exit 2
fi
if (($#)); then
  name=portable-cuda$2 directory=build/portable-$2 programs=(photofinish)
  export CONDA_OVERRIDE_GLIBC=2.28 PHOTOFINISH_OLD_CPUS=ON
fi

# Always conda-forge's libraries: they run on older systems, and Debian's OpenCV alone would pass the limit.
use_conda >&2
build default "$directory" "${programs[-1]}" >&2

limit_bytes=45000000 # A portable one has no limit.
archive=$root/build/photofinish-$name.tar.xz
stage=$(mktemp -d)
trap 'rm -rf "$stage" "$archive.part"' EXIT
bundle=$stage/photofinish
mkdir -p "$bundle/bin" "$bundle/lib"
cp "${programs[@]/#/$root/$directory/}" "$bundle/bin"

# Copies each library of the environment that FILE names, and then what those name. A library with several
# names is stored once, with links: ldd would list only the first name that it met.
pack_libraries() {
  local name real
  for name in $(readelf --dynamic "$1" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p'); do
    case $name in libcublas* | libnpp* | libcudart*) continue ;; esac
    [[ -e $CMAKE_PREFIX_PATH/lib/$name && ! -e $bundle/lib/$name ]] || continue
    real=$(realpath "$CMAKE_PREFIX_PATH/lib/$name")
    [[ -e $bundle/lib/${real##*/} ]] || cp "$real" "$bundle/lib"
    [[ $name == "${real##*/}" ]] || ln -s "${real##*/}" "$bundle/lib/$name"
    pack_libraries "$real"
  done
}
cp "$root/$directory/libphotofinish.so" "$bundle/lib" # For races in Python.
for program in "$bundle"/bin/*; do pack_libraries "$program"; done
find "$bundle" -type f -exec "${CXX%g++}strip" --strip-unneeded {} +
glibc=$(find "$bundle" -type f -exec readelf --version-info {} + | grep -oP 'Name: GLIBC_\K[0-9.]+' | sort -V | tail -n 1)
echo "It needs glibc $glibc or later." >&2
if (($#)); then printf '%s\n' "$glibc" 2.28 | sort --check -V; else cp -r "$root"/tests/{saved-runs,programs} "$bundle/bin"; fi
cp "$root/LICENSE" "$bundle"
# For kernel files that include them.
headers=$bundle/include/opencv4/opencv2
mkdir -p "$headers"
cp -r "$CMAKE_PREFIX_PATH"/include/opencv4/opencv2/{core,imgproc,imgcodecs,highgui,videoio}{,.hpp} \
  "$CMAKE_PREFIX_PATH"/include/opencv4/opencv2/{cvconfig.h,opencv_modules.hpp} "$root/data/opencv2/opencv.hpp" "$headers"

# Our programs and library are much alike, so they lie together, within reach of the dictionary.
(cd "$stage" && find photofinish ! -type d -name '*photofinish*' && find photofinish ! -type d ! -name '*photofinish*' | sort) |
  tar --create --directory "$stage" --files-from - | xz --x86 --lzma2=preset=4,dict=96MiB --threads=0 >"$archive.part"
bytes=$(stat --format=%s "$archive.part")
if (($# == 0 && bytes > limit_bytes)); then
  echo "photofinish: the bundle takes $bytes bytes, and its limit is $limit_bytes." >&2
  exit 1
fi
mv "$archive.part" "$archive"
echo "$archive"
