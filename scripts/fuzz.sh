#!/usr/bin/env bash
# Fuzzes the project's own parsers with libFuzzer, under ASan and UBSan, on Debian. Findings land in build/fuzz.
# Usage: scripts/fuzz.sh [SECONDS], the time for each parser; 180 by default.
set -euo pipefail
# shellcheck source=scripts/toolchain.sh
source "$(dirname "$0")/toolchain.sh"
use_apt
apt_install clang-22 libclang-rt-22-dev libomp-22-dev
CXX=clang++-22 build fuzz build/fuzz photofinish-fuzz

cd "$root/build/fuzz"
mkdir -p sizes taps results
echo -n '16..8192,4k,3x5x7' >sizes/seed
cp "$root"/data/taps/* taps
cp "$root"/tests/saved-runs/*.json results
for parser in sizes taps results; do
  PARSER=$parser ./photofinish-fuzz -max_total_time="${1:-180}" -timeout=10 -artifact_prefix="$parser-" "$parser"
done
