# SPDX-License-Identifier: MIT
# Paths and helpers for every script. Source it; do not run it.
# shellcheck shell=bash disable=SC2034

# Bash ignores -e inside a function that is called as a condition, so no
# function here that takes several steps is ever called as one.
set -euo pipefail
shopt -s inherit_errexit

root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
cache=$(realpath -m -- "${GRL_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/grl}")
build_dir=$(realpath -m -- "${GRL_BUILD_DIR:-$root/build}")

# Debian's own, which sees the python3-* packages: another may lead the PATH.
python=/usr/bin/python3

# Tells a test that something it needs cannot be had. Meson's tests use the same.
skip_status=77
failure_status=1

say() {
   echo "grl: $*" >&2
}

die() {
   say "$@"
   exit "$failure_status"
}

# Runs a program, and shows the end of its output only if it fails.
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
   { mkdir -p "${file%/*}" && touch "$file"; } 2>/dev/null || die "cannot write to ${file%/*}"
   (
      if ! flock --wait 10 9; then
         say "waiting for the process that holds $file"
         flock 9
      fi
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

empty_dir() {
   find "$1" -mindepth 1 -delete
}
