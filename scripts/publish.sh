#!/usr/bin/env bash
# Makes results/ on this machine's first GPU, in about 13 minutes, and from that the figures in the docs. It needs
# nvcc, ncu and PyTorch. It leaves cpu-rows-avx2.md, which scripts/cpu_rows.py prints on another machine.
# Usage: scripts/publish.sh [PROGRAM [FOLDER]], by default build/photofinish and results.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
program=$(realpath "${1:-$root/build/photofinish}")
folder=$(realpath --canonicalize-missing "${2:-$root/results}")
mkdir -p "$folder"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# publish NAME ARGUMENT...
publish() {
  local name=$folder/$1
  shift
  "$program" "$@" --json "$name.json"
}

"$program" devices | tee "$folder/devices.txt"
publish default run
publish sweep run matmul blur --size 16..2048 --max-time 0.5
publish pitfalls pitfalls

publish arrays run add reduce --size 67108864 --variants gpu-naive,gpu-tiled,gpu-tuned,cublas,cub --max-time 1
publish transpose run transpose --size 8192,8191x8193 --variants gpu-naive,gpu-tiled,gpu-tuned,cublas --max-time 1

publish matmul-ladder run matmul --size 4096 --variants ladder,gpu-tensor --baseline cublas
# Squares, two thin shapes, and those of a language model.
shapes=128,512,1000,2048,4096,8192,16384x64x4096,256x256x65536
shapes+=,1x4096x4096,16x4096x11008,64x4096x4096,256x4096x4096,4096x14336x4096
nearby=768,1024,1200,1536,3000,4095,8192x8192x512,384x4096x4096,1024x1024x8192,1024x1024x8200,512x512x16384,504x504x16000
drawn=$(python3 -c 'import random
random.seed(1)
print(*("x".join(str(8 * random.randint(64, 400)) for side in "mnk") for shape in range(40)), sep=",")')
against_cublas=(run matmul --baseline cublas --max-time 1)
publish matmul-fp32 "${against_cublas[@]}" --size "$shapes" --variants gpu-tuned,gpu-tensor
publish matmul-bf16 "${against_cublas[@]}" --size "$shapes,$nearby" --variants gpu-tuned --precision bf16
publish matmul-drawn run matmul --baseline cublas --max-time 0.4 --size "$drawn" --variants gpu-tuned --precision bf16
publish matmul-fp16 "${against_cublas[@]}" --size "$shapes,$nearby" --variants gpu-tuned --precision fp16
publish matmul-fp64 "${against_cublas[@]}" --size 1000,2048,4096 --variants gpu-tuned --precision fp64
publish matmul-cpu run matmul --size 1000,2048,4096 --variants cpu-tuned --baseline openblas
publish matmul-cpu-fp64 run matmul --size 1000,2048,4096 --variants cpu-tuned --baseline openblas --precision fp64 --max-time 2
publish matmul-cpu-2-threads run matmul --size 1000,2048,4096 --variants cpu-tuned --baseline openblas --threads 2

windowed=(blur convolve sobel median resize)
against_npp=(--size 8k --variants gpu-tuned --baseline npp --max-time 1)
echo 'P2 1 1 255 128' >constant.pgm
publish images-8k run gray "${windowed[@]}" equalize edges "${against_npp[@]}"
publish images-8k-blur-15 run blur --window 15 "${against_npp[@]}"
publish images-8k-box-15 run box --window 15 "${against_npp[@]}"
publish images-8k-median-5 run median --window 5 "${against_npp[@]}"
publish images-8k-constant run equalize --image constant.pgm "${against_npp[@]}"
publish images-8k-pixels run threshold normalize "${against_npp[@]}"
publish images-8k-erode run erode --param window=3,5,15,51 "${against_npp[@]}"
publish images-8k-deep run blur --param depth=16,32f "${against_npp[@]}"
publish images-tiled run blur convolve sobel median erode edges --variants gpu-tiled --baseline gpu-naive --max-time 0.3
publish images-1-thread run gray "${windowed[@]}" equalize edges --variants cpu-tuned --baseline opencv --threads 1 --max-time 1.5

publish camera run pipeline --size 1080p --batch 8 --fps 30 --resident out --stages nv12,letterbox:640x640,rgb,normalize:fp16
publish routes run blur --variants gpu-tuned --host-memory pinned,pageable,staged,mapped --max-time 0.7

# Rows that are not aligned, and colour.
alone=(--variants gpu-tuned --max-time 0.3)
publish images-odd run "${windowed[@]}" edges --size 7681x4321 "${alone[@]}"
publish images-colour run "${windowed[@]}" --channels 3 "${alone[@]}"

# The tutorials' own files.
"$program" template workload >saxpy.cu
publish saxpy run saxpy.cu --max-time 2
publish saxpy-sweep run saxpy.cu --size 1024..16777216 --max-time 0.5
"$program" template matmul >my.cu
awk '/^```$/ { shown = 0 } shown; /^```cuda$/ { shown = 1 }' "$root/docs/own-kernels.md" >tiled.cu
publish own-kernel run matmul --kernel my.cu --kernel tiled.cu --block 8,16,32 --variants user,cublas --baseline user-my

for edits in 0 1 2 3; do
  nvcc -O2 -lineinfo -arch=native -DEDITS=$edits "$root/examples/transpose.cu" -o transpose
  "$program" explain --json "$folder/lesson-$edits.json" -- ./transpose
done

python3 "$root/scripts/check_cost.py" "$program" "$scratch"
cp check.json check-cost.md "$folder"
python3 "$root/scripts/cross_check.py" "$program" | tee "$folder/cross-check.md"
"$root/scripts/redraw.sh" "$program" "$folder"
