#!/usr/bin/env bash
# Installs what is missing, builds photofinish and runs it with the given arguments.
set -euo pipefail
# shellcheck source=scripts/toolchain.sh
source "$(dirname "$0")/scripts/toolchain.sh"

use_toolchain >&2
build default build photofinish >&2
exec "$root/build/photofinish" "$@"
