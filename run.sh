#!/usr/bin/env bash
# Installs what is missing, builds photofinish and runs it with the given arguments.
# With none, it keeps the default race in results/local.
set -euo pipefail
# shellcheck source=scripts/toolchain.sh
source "$(dirname "$0")/scripts/toolchain.sh"

users_python=$(command -v python3 || true)
use_toolchain >&2
build default build photofinish >&2

# The toolchain has a Python of its own, which must not take the place of the user's.
if [[ -n $users_python ]]; then
  shims=$root/build/python-$(cksum <<<"$users_python" | cut -d ' ' -f 1)
  mkdir -p "$shims"
  printf '#!/usr/bin/env bash\nexec %q "$@"\n' "$users_python" | tee "$shims/python" >"$shims/python3"
  chmod +x "$shims"/*
  PATH=$shims:$PATH
fi
if (($#)); then exec "$root/build/photofinish" "$@"; fi

mkdir -p "$root/results/local"
saved=$root/results/local/$(date +%Y-%m-%d-%H%M%S)
trap 'if [[ -e $saved.html ]]; then printf "\nThe report is in %s.html, and its data in %s.json\n" "$saved" "$saved"; fi' EXIT
"$root/build/photofinish" --json "$saved.json" --html "$saved.html"
