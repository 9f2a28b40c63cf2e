#!/usr/bin/env bash
# Makes the runs that results/ holds, on this machine's first GPU.
# Usage: scripts/publish.sh [PROGRAM [FOLDER]], by default build/photofinish and results.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
program=${1:-$root/build/photofinish}
folder=${2:-$root/results}
mkdir -p "$folder"

# publish NAME ARGUMENT...
publish() {
  local name=$1
  shift
  "$program" "$@" --json "$folder/$name.json" | tee "$folder/$name.txt"
}

"$program" devices | tee "$folder/devices.txt"
publish default run
publish matmul-gpu run matmul --size 4096 --variants gpu-tuned,cublas --baseline cublas
publish matmul-cpu run matmul --size 2048 --variants cpu-tuned,openblas --baseline openblas
publish blur-8k run blur --size 8k --variants gpu-tuned,npp --baseline npp
