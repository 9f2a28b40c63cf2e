#!/usr/bin/env bash
# Installs what is missing, builds photofinish and runs its tests. Arguments go to ctest.
set -euo pipefail
# shellcheck source=scripts/toolchain.sh
source "$(dirname "$0")/scripts/toolchain.sh"

use_toolchain >&2
build default build all >&2
cd "$root"
exec ctest --preset default "$@"
