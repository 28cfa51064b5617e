# SPDX-License-Identifier: MIT
# Mesa's source and the part of it that we build, cached outside the checkout.
# shellcheck shell=bash

# shellcheck source=scripts/lib/packages.sh
source "$(dirname "${BASH_SOURCE[0]}")/packages.sh"

mesa_version=25.0.7
mesa_sha256=592272df3cf01e85e7db300c449df5061092574d099da275d19e97ef0510f8a6
mesa_suite=trixie
mesa_patches=patches/mesa
mesa_download=$cache/download
mesa_unavailable_status=1

current_mesa_version=26.1.6

# Runs a command for current Mesa: the functions below then work on that one.
on_current_mesa() {
   local mesa_version=$current_mesa_version mesa_suite=trixie-backports
   local mesa_patches=patches/mesa-26.1
   local mesa_sha256=5296b88a0f1e012e2cb9ada150a2bbadf728ca81e5a4fb2ab43c83a4d2158606
   local mesa_download=$cache/download-26.1 own_mesa=$own_current_mesa mesa_origin mesa_identity
   local mesa_unavailable_status=$skip_status
   find_mesa
   "$@"
}

# version_of TREE|TARBALL: prints nothing if that is not Mesa.
version_of() {
   cat "$1/VERSION" 2>/dev/null ||
      tar -xOf "$1" --occurrence --wildcards --no-wildcards-match-slash '*/VERSION' 2>/dev/null ||
      true
}

# GRL_MESA stands for the Mesa whose version it has; the other still comes from Debian.
own_mesa=${GRL_MESA:-} own_current_mesa=
if [[ -n $own_mesa && $(version_of "$own_mesa") == 26.* ]]; then
   own_current_mesa=$own_mesa own_mesa=
fi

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
   -Dvulkan-drivers= -Dmesa-clc=enabled -Dinstall-mesa-clc=true -Dintel-bvh-grl=true
   "-Dtools=intel,drm-shim" -Doptimization=0 -Ddebug=false -Db_ndebug=false
)

noop_shim=src/intel/tools/libintel_noop_drm_shim.so

# What our own meson.build takes from Mesa's build.
toolchain_targets=(
   src/intel/compiler/intel_clc
   src/intel/decoder/libintel_decoder_brw.a
   src/intel/common/libintel_common.a
   src/intel/genxml/gen{125,200,300}_{,rt_}pack.h
   "$noop_shim"
)

download_mesa() {
   local job="fetch Mesa $mesa_version (GRL_MESA=TARBALL names a copy)" version
   local failure_status=$mesa_unavailable_status
   say "fetching Mesa $mesa_version from Debian's $mesa_suite"
   update_private_apt "$job" deb-src Sources "$mesa_suite"
   version=$(private_apt apt-cache showsrc mesa |
      awk -v want="$mesa_version-" '$1 == "Version:" && index($2, want) == 1 && !found++ { print $2 }')
   [[ -n $version ]] || die "cannot $job: Debian's $mesa_suite no longer has it"
   empty_dir "$mesa_download"
   cd "$mesa_download" || exit
   run_apt "$job" private_apt apt-get source --download-only --tar-only "mesa=$version"
   failure_status=1
   sha256sum --status -c <<<"$mesa_sha256  $mesa_origin" ||
      die "$mesa_origin does not have the SHA-256 of Mesa $mesa_version"
}

fetch_mesa() {
   [[ -n $own_mesa ]] || once "$mesa_download" with_lock "$cache/apt.lock" download_mesa
}

print_mesa_origin() {
   fetch_mesa
   echo "$mesa_origin"
}

# pack_mesa_tree TAR_OPTION...: a user's tree, without its history and builds.
pack_mesa_tree() {
   tar -C "$mesa_origin" --exclude=.git --exclude-tag-all=build.ninja --warning=no-cachedir \
      -c "$@" .
}

# check_mesa_version DIR
check_mesa_version() {
   [[ -f $1/VERSION && -f $1/src/intel/meson.build ]] || die "$mesa_origin is not Mesa's source"
   [[ $(<"$1/VERSION") == "${mesa_version%.*}".* ]] ||
      die "$mesa_origin is Mesa $(<"$1/VERSION"), and GRL needs $mesa_version"
}

# Changes whenever the source does.
identify_mesa() {
   if [[ -z $own_mesa ]]; then
      echo "$mesa_sha256"
   elif [[ -d $mesa_origin ]]; then
      check_mesa_version "$mesa_origin"
      # A build or a commit changes folders' times, and with them how tar pads every later line.
      pack_mesa_tree -vvf /dev/null --sort=name --utc --full-time | grep -v ^d | tr -s ' ' |
         sha256sum
   elif [[ -f $mesa_origin && -r $mesa_origin ]]; then
      sha256sum <"$mesa_origin" | cut -d ' ' -f 1
   else
      die "GRL_MESA: $mesa_origin is no tarball or tree that can be read"
   fi
}

# Sets mesa_origin, a tarball or tree that is copied and never changed, and mesa_identity.
find_mesa() {
   mesa_origin=$(realpath -m -- "${own_mesa:-$mesa_download/mesa_$mesa_version.orig.tar.xz}")
   mesa_identity=$(identify_mesa)
}

# mesa_key PATCH_SET OPTIONS...: names a build by all that goes into it.
mesa_key() {
   { echo "$mesa_identity" && cat "$root/$mesa_patches/$1"/*.patch && echo "$llvm" "$@"; } |
      sha256sum | cut -c 1-12
}

# unpack_mesa DIR PATCH_SET...: a fresh, patched copy of the source.
unpack_mesa() {
   local dir=$1 set patch patches=() error i
   shift
   fetch_mesa
   empty_dir "$dir"
   if [[ -d $mesa_origin ]]; then
      pack_mesa_tree | tar -C "$dir" -x --no-same-owner
   else
      error=$(tar -C "$dir" --strip-components=1 --no-same-owner -xf "$mesa_origin" 2>&1) ||
         die "cannot unpack $mesa_origin: ${error%%$'\n'*}"
   fi
   check_mesa_version "$dir"

   for set; do
      patches+=("$root/$mesa_patches/$set"/*.patch)
   done

   # A user's own tree may have some already. Later ones change the lines of earlier ones.
   for ((i = ${#patches[@]} - 1; i >= 0; i--)); do
      if [[ -n $own_mesa ]] && patch -d "$dir" -p1 -R -f --dry-run -i "${patches[i]}" &>/dev/null; then
         quietly patch -d "$dir" -p1 -R -f -i "${patches[i]}"
      fi
   done
   for patch in "${patches[@]}"; do
      patch -d "$dir" -p1 -f -i "$patch" &>/dev/null ||
         die "${patch#"$root/"} does not apply to $mesa_origin"
   done
}

# configure_mesa SOURCE BUILD OPTIONS...: unless that has been done.
configure_mesa() {
   once "$2" set_up_mesa_build "$@"
}

set_up_mesa_build() {
   local source=$1 build=$2
   shift 2
   empty_dir "$build"
   # Mesa asks for Python by several names. Current Mesa tries the last of these first.
   cat >"$build/native.ini" <<EOF
[binaries]
llvm-config = 'llvm-config-$llvm'
python = '$python'
python3 = '$python'
python3.16 = '$python'
EOF
   quietly meson setup "$build" "$source" --native-file "$build/native.ini" \
      "${mesa_options[@]}" "$@"
}

# Ninja's default of two more jobs than cores only slows a small machine.
run_ninja() {
   ninja -j "$(nproc)" "$@"
}

build_toolchain() {
   once "$mesa_dir/source" unpack_mesa "$mesa_dir/source" toolchain precompiled
   say "building Mesa's kernel compiler in $mesa_dir (a few minutes, once)"
   configure_mesa "$mesa_dir/source" "$mesa_dir/build" "${toolchain_options[@]}"
   quietly run_ninja -C "$mesa_dir/build" "${toolchain_targets[@]}"
}

# Sets mesa_dir, which holds source/ and build/.
need_mesa() {
   local key
   find_mesa
   install_packages build
   need_meson
   key=$(mesa_key toolchain "$(mesa_key precompiled)" "${mesa_options[@]}" \
      "${toolchain_options[@]}" "${toolchain_targets[@]}")
   mesa_dir=$(realpath -m "$cache/mesa-$key")
   once "$mesa_dir" build_toolchain
}

# need_mesa_target TARGET: builds one more file of the toolchain, and prints its path.
need_mesa_target() {
   with_lock "$mesa_dir.lock" quietly run_ninja -C "$mesa_dir/build" "$1"
   echo "$mesa_dir/build/$1"
}
