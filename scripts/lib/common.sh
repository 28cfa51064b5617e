# SPDX-License-Identifier: MIT
# Paths and helpers for every script. Source it; do not run it.
# shellcheck shell=bash disable=SC2034

set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
cache=${GRL_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/grl}
build_dir=${GRL_BUILD_DIR:-$root/build}

# Debian's own, which sees the python3-* packages: another may lead the PATH.
python=/usr/bin/python3

say() {
   echo "grl: $*" >&2
}

die() {
   say "$@"
   exit 1
}

# Runs a command, and shows the end of its output only if it fails.
quietly() {
   local output
   if ! output=$("$@" 2>&1 </dev/null); then
      tail -n 60 <<<"$output" >&2
      die "failed: $*"
   fi
}

# with_lock FILE COMMAND...: one process at a time.
with_lock() {
   local file=$1
   shift
   mkdir -p "$(dirname "$file")"
   (
      flock 9
      "$@"
   ) 9>"$file"
}

# once DIR COMMAND...: has COMMAND fill DIR, unless it has done so before.
# After an interruption COMMAND runs again on what is there.
once() {
   [[ -e $1/.done ]] || with_lock "$1.lock" fill_unless_done "$@"
}

fill_unless_done() {
   local dir=$1
   shift
   [[ -e $dir/.done ]] && return
   mkdir -p "$dir"
   "$@"
   touch "$dir/.done"
}
