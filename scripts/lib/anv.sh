# SPDX-License-Identifier: MIT
# Builds of anv: with our folder (grl), with Mesa's common builder (stock), and
# with Mesa 25.0's own GRL (old-grl).
#
# Each Mesa has one tree in the cache for all. Only files whose contents
# differ are written to it, so Ninja compiles Mesa's common code once, and after
# a change to our folder only what that touches.
# shellcheck shell=bash disable=SC2034

# shellcheck source=scripts/lib/project.sh
source "$(dirname "${BASH_SOURCE[0]}")/project.sh"

product=src/intel/vulkan/grl

# 25.0 or current.
anv_mesa=25.0

# The toolchain has the OpenCL compilers, so 25.0's tree needs no LLVM.
anv_options=(
   -Dintel-clc=system -Dmesa-clc=system -Dllvm=disabled -Dshared-llvm=disabled -Dintel-elk=false
   -Dtools=drm-shim -Doptimization=0 -Ddebug=false -Db_ndebug=false
)

# Current Mesa builds its own compilers, and ours.
current_anv_options=(
   -Dintel-elk=false "-Dtools=intel,drm-shim" -Doptimization=0 -Ddebug=false -Db_ndebug=false
)

anv_target=src/intel/vulkan/libvulkan_intel.so

# Built in the toolchain's tree.
anv_compilers=(src/compiler/clc/mesa_clc src/compiler/spirv/vtn_bindgen)

# Built in current Mesa's tree, and kept beside our driver.
current_compilers=(src/compiler/clc/mesa_clc "$product/grlc/backends/grl_clc/grl_clc")

# want_platform NAME: from now on, this checkout's drivers have its kernels too.
want_platform() {
   [[ ,$(wanted_platforms), != *",$1,"* ]] || return 0
   mkdir -p "$build_dir"
   echo "$1" >>"$build_dir/anv-platforms"
}

wanted_platforms() {
   { cat "$build_dir/anv-platforms" 2>/dev/null || true; echo dg2; } | sort -u | paste -sd ,
}

# anv_patch_sets DRIVER
anv_patch_sets() {
   case $anv_mesa/$1 in
   25.0/grl) echo toolchain driver anv ;;
   25.0/stock) echo toolchain driver stock ;;
   25.0/old-grl) echo toolchain driver ;;
   current/*) echo debian12 anv driver ;;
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

# Kernels that this checkout's own build has compiled need not be compiled again.
share_kernel_cache() {
   mkdir -p "$mesa_dir/clc-cache" "$anv_tree/build/$product"
   [[ -e $anv_tree/build/$product/clc-cache ]] ||
      ln -s "$mesa_dir/clc-cache" "$anv_tree/build/$product/clc-cache"
}

# compile_anv DRIVER: the caller holds the tree's lock.
compile_anv() {
   local driver=$1 build=$anv_tree/build with_grl=true options=()
   [[ $driver != stock ]] || with_grl=false

   say "building anv ($driver) in $anv_tree (the first time, ten minutes or more)"
   update_anv_source "$driver"
   if [[ $anv_mesa == current ]]; then
      need_glslang
      options+=(-Dintel-grl="$with_grl")
   else
      offer_compilers "$driver"
      options+=(-Dintel-bvh-grl="$with_grl")
   fi
   [[ $driver != grl ]] || options+=(-Dintel-grl-platforms="$(wanted_platforms)")

   configure_mesa "$anv_tree/source" "$build" "${anv_options[@]}" "${options[@]}"
   quietly meson configure "$build" "${options[@]}"
   share_kernel_cache
   quietly run_ninja -C "$build" "$anv_target"
   [[ $anv_mesa != current ]] || quietly run_ninja -C "$build" "$noop_shim"
}

# build_anv DRIVER OUTPUT_DIR KEY
build_anv() {
   local output=$2
   compile_anv "$1"

   # A new file, since a running program may have the old one mapped.
   cp "$anv_tree/build/$anv_target" "$output/new"
   mv "$output/new" "$output/${anv_target##*/}"
   if [[ $anv_mesa/$1 == current/grl ]]; then
      cp --preserve=timestamps --remove-destination "${current_compilers[@]/#/$anv_tree/build/}" "$output"
   fi
   echo "$3" >"$output/built-for"
   [[ -s $output/icd.json ]] || cat >"$output/icd.json" <<EOF
{
   "file_format_version": "1.0.0",
   "ICD": { "api_version": "1.4.0", "library_path": "./libvulkan_intel.so" }
}
EOF
}

# Sets anv_tree, and anv_tools, the build that has its compilers and no-op shim, for Mesa 25.0.
need_anv_tools() {
   once "$mesa_dir/anv-tools" quietly run_ninja -C "$mesa_dir/build" "${anv_compilers[@]}"
   anv_tree=$cache/anv-$(mesa_key toolchain "$mesa_dir" "${anv_options[@]}")
   anv_tools=$mesa_dir/build
}

# The same for current Mesa.
need_current_anv_tools() {
   anv_tree=$cache/anv-26.1-$(echo "$mesa_identity $llvm ${mesa_options[*]} ${anv_options[*]}" |
      sha256sum | cut -c 1-12)
   anv_tools=$anv_tree/build
}

# in_anv_tree 25.0|current COMMAND...: sets anv_tree, and runs COMMAND for that Mesa.
in_anv_tree() {
   local anv_mesa=$1
   shift
   need_mesa
   install_packages anv
   if [[ $anv_mesa == current ]]; then
      local anv_options=("${current_anv_options[@]}")
      on_current_mesa need_current_anv_tools
      on_current_mesa "$@"
   else
      need_anv_tools
      "$@"
   fi
}

with_anv_lock() {
   with_lock "$anv_tree.lock" "$@"
}

# need_anv grl|stock|old-grl [25.0|current]: sets anv_dir, which holds the driver and icd.json.
need_anv() {
   [[ $1 != old-grl || $cache != *" "* ]] ||
      die "Mesa's own GRL cannot be built in a path with a space: set GRL_CACHE"
   in_anv_tree "${2:-25.0}" build_anv_unless_done "$1"
}

build_anv_unless_done() {
   local driver=$1 key
   key=$(anv_patches_key "$driver")
   if [[ $driver == grl ]]; then
      anv_dir=$build_dir/anv
      [[ $anv_mesa == 25.0 ]] || anv_dir+=-$anv_mesa
      key+=" $(product_key) $anv_tree $(wanted_platforms)"
      grep -qsxF "$key" "$anv_dir/built-for" || rm -f "$anv_dir/.done"
   else
      anv_dir=$anv_tree/$driver-$key
   fi
   once "$anv_dir" with_anv_lock build_anv "$driver" "$anv_dir" "$key"
}
