# SPDX-License-Identifier: MIT
# This checkout's own build.
# shellcheck shell=bash

# shellcheck source=scripts/lib/mesa.sh
source "$(dirname "${BASH_SOURCE[0]}")/mesa.sh"

# More options for Meson.
project_options=()

configure_project() {
   local stamp=$build_dir/configured-for inputs="$root $mesa_dir"
   inputs+=${project_options[*]:+ ${project_options[*]}}
   [[ -e $stamp && $(<"$stamp") == "$inputs" ]] && return
   say "configuring $build_dir"
   rm -f "$stamp"

   # The scripts compile another platform's kernels when it is first asked for.
   local options=(-Dplatforms=dg2)
   [[ ! -e $build_dir/meson-private/coredata.dat ]] || options=(--reconfigure --clearcache)
   quietly meson setup "${options[@]}" "$build_dir" "$root" -Dmesa="$mesa_dir" "${project_options[@]}"
   echo "$inputs" >"$stamp"
}

configure_and_build() {
   # With it, kernels would lose their source lines, and Ninja would keep them so.
   local -x INTEL_DEBUG=
   configure_project
   [[ $(ninja -C "$build_dir" -n "$@" 2>&1) == *"no work to do"* ]] && return
   say "building in $build_dir"
   quietly run_ninja -C "$build_dir" "$@"
}

# build [TARGET...]: sets up whatever is missing first. Silent if nothing is.
build() {
   need_mesa
   with_lock "$build_dir/lock" configure_and_build "$@"
}

# Meson leaves out the test programs while their libraries are missing.
build_for_tests() {
   [[ -e $build_dir/configured-for-tests ]] || rm -f "$build_dir/configured-for"
   build "$@"
   touch "$build_dir/configured-for-tests"
}
