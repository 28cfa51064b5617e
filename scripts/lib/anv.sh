# SPDX-License-Identifier: MIT
# Builds of anv: with our folder (grl), with Mesa's common builder (stock), and
# with Mesa's own GRL (old-grl).
#
# All three come from one Mesa tree in the cache. Only files whose contents
# differ are written to it, so Ninja compiles Mesa's common code once, and after
# a change to our folder only what that touches.
# shellcheck shell=bash

# shellcheck source=scripts/lib/project.sh
source "$(dirname "${BASH_SOURCE[0]}")/project.sh"

product=src/intel/vulkan/grl

# The toolchain has the OpenCL compilers, so this tree needs no LLVM.
anv_options=(
   -Dintel-clc=system -Dmesa-clc=system -Dllvm=disabled -Dshared-llvm=disabled -Dintel-elk=false
   -Dtools=drm-shim -Doptimization=0 -Ddebug=false -Db_ndebug=false
)

anv_target=src/intel/vulkan/libvulkan_intel.so

# Built in the toolchain's tree.
anv_compilers=(src/compiler/clc/mesa_clc src/compiler/spirv/vtn_bindgen)

# anv_patch_sets DRIVER
anv_patch_sets() {
   echo toolchain driver
   case $1 in
   grl) echo anv ;;
   stock) echo stock ;;
   esac
}

# anv_patches_key DRIVER
anv_patches_key() {
   local set
   for set in $(anv_patch_sets "$1"); do
      mesa_key "$set"
   done | sha256sum | cut -c 1-12
}

product_key() {
   (cd "$root/$product" && find . -name __pycache__ -prune -o -type f -print0 | sort -z |
      xargs -0 sha256sum) | sha256sum | cut -c 1-12
}

# copy_changes FROM TO [RSYNC_OPTION...]
copy_changes() {
   quietly rsync --recursive --links --perms --checksum --delete --exclude=__pycache__ \
      "${@:3}" "$1/" "$2"
}

# update_anv_source DRIVER
update_anv_source() {
   local driver=$1 stamp=$anv_tree/patched-for fresh=$anv_tree/fresh key keep=()
   key=$(anv_patches_key "$driver")
   if [[ ! -e $stamp || $(<"$stamp") != "$key" ]]; then
      rm -f "$stamp"
      mkdir -p "$fresh"
      # shellcheck disable=SC2046  # one word a set
      unpack_mesa "$fresh" $(anv_patch_sets "$driver")
      [[ $driver != grl ]] || keep=(--exclude="/$product")
      copy_changes "$fresh" "$anv_tree/source" "${keep[@]}"
      rm -r "$fresh"
      echo "$key" >"$stamp"
   fi
   [[ $driver != grl ]] || copy_changes "$root/$product" "$anv_tree/source/$product"
}

# Puts the toolchain's compilers where Meson finds them.
# offer_compilers DRIVER
offer_compilers() {
   export GRL_INTEL_CLC=$mesa_dir/build/src/intel/compiler/intel_clc
   mkdir -p "$anv_tree/bin"
   ln -sf "${anv_compilers[@]/#/$mesa_dir/build/}" "$GRL_INTEL_CLC" "$anv_tree/bin"
   [[ $1 != old-grl ]] || ln -sf "$root/scripts/lib/intel_clc_for_dg2" "$anv_tree/bin/intel_clc"
   PATH=$anv_tree/bin:$PATH
}

# compile_anv DRIVER: the caller holds the tree's lock.
compile_anv() {
   local driver=$1 build=$anv_tree/build option=-Dintel-bvh-grl=true
   [[ $driver != stock ]] || option=-Dintel-bvh-grl=false

   say "building anv ($driver) in $anv_tree (the first time, ten minutes or more)"
   update_anv_source "$driver"
   offer_compilers "$driver"
   configure_mesa "$anv_tree/source" "$build" "${anv_options[@]}" "$option"
   quietly meson configure "$build" "$option"
   quietly run_ninja -C "$build" "$anv_target"
}

# build_anv DRIVER OUTPUT_DIR KEY
build_anv() {
   local output=$2
   compile_anv "$1"

   # A new file, since a running program may have the old one mapped.
   cp --remove-destination "$anv_tree/build/$anv_target" "$output"
   echo "$3" >"$output/built-for"
   cat >"$output/icd.json" <<EOF
{
   "file_format_version": "1.0.0",
   "ICD": { "api_version": "1.4.0", "library_path": "./libvulkan_intel.so" }
}
EOF
}

# Sets anv_tree.
need_anv_tools() {
   need_mesa
   install_packages anv
   once "$mesa_dir/anv-tools" quietly run_ninja -C "$mesa_dir/build" "${anv_compilers[@]}"
   anv_tree=$cache/anv-$(mesa_key toolchain "$mesa_dir" "${anv_options[@]}")
}

# need_anv grl|stock|old-grl: sets anv_dir, which holds the driver and icd.json.
need_anv() {
   local driver=$1 key
   [[ $driver != old-grl || $cache != *" "* ]] ||
      die "Mesa's own GRL cannot be built in a path with a space: set GRL_CACHE"
   need_anv_tools

   key=$(anv_patches_key "$driver")
   if [[ $driver == grl ]]; then
      anv_dir=$build_dir/anv
      key+=" $(product_key) $anv_tree"
      grep -qsxF "$key" "$anv_dir/built-for" || rm -f "$anv_dir/.done"
   else
      anv_dir=$anv_tree/$driver-$key
   fi
   once "$anv_dir" with_lock "$anv_tree.lock" build_anv "$driver" "$anv_dir" "$key"
}
