#!/usr/bin/env bash
# Checks format, C++ and shell scripts. Needs a finished build in build/, for its compile commands.
set -euo pipefail
# shellcheck source=scripts/toolchain.sh
source "$(dirname "$0")/toolchain.sh"
cd "$root"
apt_install clang-format-22 clang-tidy-22 libomp-22-dev shellcheck git python3

files() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

files '*.cpp' '*.hpp' '*.cu' '*.cuh' | xargs -0 clang-format-22 --dry-run --Werror
files '*.sh' .ci/run | xargs -0 shellcheck --external-sources
scripts/tables.py --check

# The files that the build compiles together are read together, and the rest one by one.
mapfile -t groups < <(find build/app build/tests -name 'unity_*.cxx')
mapfile -t alone < <(files '*.cpp' | tr '\0' '\n' | grep -vxFf <(sed -n "s|^#include \"$root/\(.*\)\"|\1|p" "${groups[@]}"))
# One SIMD target is enough to read the code, and the others would repeat it.
printf '%s\0' "${groups[@]}" "${alone[@]}" | xargs -0 -n 1 -P "$(nproc)" clang-tidy-22 -p build --quiet \
  --extra-arg=-DHWY_COMPILE_ONLY_STATIC --extra-arg=-Wno-error
