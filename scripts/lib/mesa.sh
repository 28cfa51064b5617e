# SPDX-License-Identifier: MIT
# Mesa's source and the part of it that we build, cached outside the checkout.
# shellcheck shell=bash

# shellcheck source=scripts/lib/packages.sh
source "$(dirname "${BASH_SOURCE[0]}")/packages.sh"

mesa_version=25.0.7
mesa_sha256=592272df3cf01e85e7db300c449df5061092574d099da275d19e97ef0510f8a6

# A tarball or a tree. Either is copied into the cache and never changed.
mesa_origin=$(realpath -m "${GRL_MESA:-$cache/download/mesa_$mesa_version.orig.tar.xz}")

mesa_options=(
   --wrap-mode=nofallback -Dplatforms= -Dgallium-drivers= -Dvulkan-drivers=intel
   -Dopengl=false -Dgles1=disabled -Dgles2=disabled -Dglx=disabled -Degl=disabled
   -Dgbm=disabled -Dllvm=enabled -Dshared-llvm=enabled -Dintel-rt=enabled
   -Dvideo-codecs= -Dzstd=disabled -Dvalgrind=disabled -Dlibunwind=disabled
   -Dxmlconfig=disabled
)

# Unoptimised, since that builds three times as fast; assertions stay on for
# the EU validator.
toolchain_options=(
   -Dintel-bvh-grl=true "-Dtools=intel,drm-shim" -Doptimization=0 -Ddebug=false
   -Db_ndebug=false
)

# What our own meson.build takes from Mesa's build.
toolchain_targets=(
   src/intel/compiler/intel_clc
   src/intel/decoder/libintel_decoder_brw.a
   src/intel/common/libintel_common.a
   src/intel/genxml/gen{125,200,300}_{,rt_}pack.h
)

download_mesa() {
   local version
   say "fetching Mesa $mesa_version from $mesa_suite"
   with_lock "$cache/apt.lock" update_private_apt
   version=$(private_apt apt-cache showsrc mesa |
      awk -v want="$mesa_version-" '$1 == "Version:" && index($2, want) == 1 && !found++ { print $2 }')
   [[ -n $version ]] ||
      die "$mesa_suite no longer has Mesa $mesa_version: set GRL_MESA to its tarball"
   cd "$cache/download" || exit
   quietly private_apt apt-get source --download-only --tar-only "mesa=$version"
   sha256sum --status -c <<<"$mesa_sha256  $mesa_origin" ||
      die "$mesa_origin does not have the SHA-256 of Mesa $mesa_version"
}

# Changes whenever the source does.
mesa_identity() {
   if [[ -z ${GRL_MESA:-} ]]; then
      echo "$mesa_sha256"
   elif [[ -e $mesa_origin ]]; then
      find "$mesa_origin" -name .git -prune -o -type f -printf '%p %s %T@\n' | sort
   else
      die "GRL_MESA: $mesa_origin does not exist"
   fi
}

# mesa_key PATCH_SET OPTIONS...: names a build by all that goes into it.
mesa_key() {
   { mesa_identity && cat "$root/patches/mesa/$1"/*.patch && echo "$llvm" "$@"; } |
      sha256sum | cut -c 1-12
}

# unpack_mesa DIR PATCH_SET...: a fresh, patched copy of the source.
unpack_mesa() {
   local dir=$1 set patch
   shift
   [[ -n ${GRL_MESA:-} ]] || once "$cache/download" download_mesa
   find "$dir" -mindepth 1 -delete
   if [[ -d $mesa_origin ]]; then
      tar -C "$mesa_origin" --exclude=.git -c . | tar -C "$dir" -x --no-same-owner
   else
      quietly tar -C "$dir" --strip-components=1 --no-same-owner -xf "$mesa_origin"
   fi
   [[ -f $dir/VERSION && $(<"$dir/VERSION") == "${mesa_version%.*}".* ]] ||
      die "$mesa_origin is not Mesa ${mesa_version%.*}"

   for set; do
      for patch in "$root/patches/mesa/$set"/*.patch; do
         # A user's own tree may have it already.
         patch -d "$dir" -p1 -R -f -s --dry-run -i "$patch" >/dev/null ||
            quietly patch -d "$dir" -p1 -f -i "$patch"
      done
   done
}

# configure_mesa SOURCE BUILD OPTIONS...
configure_mesa() {
   local source=$1 build=$2
   shift 2
   [[ -e $build/build.ninja ]] && return
   mkdir -p "$build"
   printf "[binaries]\nllvm-config = 'llvm-config-%s'\npython = '%s'\npython3 = '%s'\n" \
      "$llvm" "$python" "$python" >"$build/native.ini"
   quietly meson setup "$build" "$source" --native-file "$build/native.ini" \
      "${mesa_options[@]}" "$@"
}

# Ninja calls Meson back, which must find its own modules.
run_ninja() {
   PYTHONPATH=$cache/meson/usr/lib/python3/dist-packages ninja "$@"
}

build_toolchain() {
   say "building Mesa's kernel compiler in $mesa_dir (a few minutes, once)"
   once "$mesa_dir/source" unpack_mesa "$mesa_dir/source" toolchain
   configure_mesa "$mesa_dir/source" "$mesa_dir/build" "${toolchain_options[@]}"
   quietly run_ninja -C "$mesa_dir/build" -j "$(nproc)" "${toolchain_targets[@]}"
}

# Sets mesa_dir, which holds source/ and build/.
need_mesa() {
   install_packages build
   mesa_dir=$cache/mesa-$(mesa_key toolchain "${mesa_options[@]}" \
      "${toolchain_options[@]}" "${toolchain_targets[@]}")
   once "$mesa_dir" build_toolchain
}

# need_mesa_target TARGET: builds one more file of the toolchain, and prints its path.
need_mesa_target() {
   with_lock "$mesa_dir.lock" quietly run_ninja -C "$mesa_dir/build" -j "$(nproc)" "$1"
   echo "$mesa_dir/build/$1"
}
