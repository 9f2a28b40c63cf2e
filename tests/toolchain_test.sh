#!/usr/bin/env bash
# The choice of CUDA's version and of the code to build, for made-up drivers and cards. Usage: toolchain_test.sh CMAKE
set -euo pipefail
cmake=$1
# shellcheck source=scripts/toolchain.sh
source "$(dirname "$0")/../scripts/toolchain.sh"
unset CONDA_OVERRIDE_CUDA

expect() {
  [[ $1 == "$2" ]] && return
  echo "Line ${BASH_LINENO[0]}: expected '$1', and got '$2'" >&2
  exit 1
}

cuda_for() (
  driver=$1 cards=$2
  # shellcheck disable=SC2317 # choose_cuda calls it.
  nvidia-smi() { if (($#)); then echo "$cards"; else echo "| Driver Version: 1.2.3   CUDA Version: $driver  |"; fi; }
  choose_cuda | cut -d ' ' -f 1
)
expect 13.0 "$(cuda_for '' 'No devices were found')"
expect 13.0 "$(cuda_for 13.2 8.9)"
expect 12.4 "$(cuda_for 12.5 7.5)"
expect 12.2 "$(cuda_for 12.2 12.0)"
expect 12.9 "$(cuda_for 13.0 $'12.0\n6.1')"
expect 12.0 "$(cuda_for 11.8 8.0)"
expect 12.8 "$(CONDA_OVERRIDE_CUDA=12.8 cuda_for 13.0 8.0)"

script=$(mktemp)
trap 'rm "$script"' EXIT
code_for() {
  echo "cmake_minimum_required(VERSION 3.22)
include(\"$root/cmake/Architectures.cmake\")
choose_architectures(\"$1\" \"$2\" code)
message(\"\${code}\")" >"$script"
  "$cmake" -P "$script" 2>&1
}
cuda_12='sm_50 sm_60 sm_61 sm_70 sm_75 sm_80 sm_86 sm_89 sm_90'
cuda_13='sm_75 sm_80 sm_86 sm_90 sm_100 sm_110 sm_103 sm_120'
expect '75-real' "$(code_for 7.5 "$cuda_12")"
expect '90a-real;61-real' "$(code_for '9.0 9.0 6.1' "$cuda_12")"
expect '90-virtual' "$(code_for 12.0 "$cuda_12")"
expect '' "$(code_for 5.2 "$cuda_12")"
expect '' "$(code_for 7.0 "$cuda_13")"
expect '103-real' "$(code_for '7.0 10.3' "$cuda_13")"
expect '90a-real;80-virtual;75-virtual' "$(code_for '' "$cuda_13")"
