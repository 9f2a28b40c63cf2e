#!/usr/bin/env bash
# Checks format, C++, shell scripts and Python. Needs a finished build in build/, for its compile commands.
set -euo pipefail
# shellcheck source=scripts/toolchain.sh
source "$(dirname "$0")/toolchain.sh"
cd "$root"
apt_install "${lint_packages[@]}"

files() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

files '*.cpp' '*.hpp' '*.cu' '*.cuh' | xargs -0 clang-format-22 --dry-run --Werror
files '*.sh' .ci/run | xargs -0 shellcheck --external-sources
scripts/tables.py --check

# Debian 12 has no ruff.
python_tools=$(create_environment 'ruff and mypy' 'channels: [conda-forge, nodefaults]
dependencies: [ruff, mypy]')/bin
mapfile -d '' -t python_files < <(files '*.py')
# Those of data/ run in the user's interpreter, which may be old.
"$python_tools/ruff" check --no-cache --target-version py38 --line-length 120 --select E,F,W,I,B,ANN --ignore ANN401 "${python_files[@]}"
"$python_tools/ruff" format --no-cache --line-length 120 --check "${python_files[@]}"
"$python_tools/mypy" --cache-dir /dev/null --strict --ignore-missing-imports "${python_files[@]}"

scripts/each_file_alone.py build

# The files that the build compiles together are read together, and the rest one by one. clang-analyzer follows the
# code of included .cpp files only from a file with "UnifiedSource" in its name.
mapfile -t groups < <(find build/app build/tests -name 'unity_*.cxx')
mapfile -t alone < <(files '*.cpp' | tr '\0' '\n' | grep -vxFf <(sed -n "s|^#include \"$root/\(.*\)\"|\1|p" "${groups[@]}"))
mkdir -p build/lint
sed 's|/unity_|/UnifiedSource_|g' build/compile_commands.json >build/lint/compile_commands.json
for group in "${groups[@]}"; do cp "$group" "${group/unity_/UnifiedSource_}"; done
libraries=$(sed -n 's|^nlohmann_json_DIR:PATH=\(.*\)/[^/]*/cmake/.*|\1|p' build/CMakeCache.txt)
# A file that this build leaves out borrows another's flags, and so may lack the include paths and exceptions.
# One SIMD target is enough to read the code, and the others would repeat it. The analyser follows short calls only.
printf '%s\0' "${groups[@]/unity_/UnifiedSource_}" "${alone[@]}" | xargs -0 -n 1 -P "$(nproc)" clang-tidy-22 -p build/lint --quiet \
  --extra-arg={-I"$root",-I"$root/include",-idirafter"$libraries/include",-DHWY_COMPILE_ONLY_STATIC,-fexceptions,-Wno-error,-Xclang,-analyzer-config,-Xclang,mode=shallow}
