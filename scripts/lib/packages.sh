# SPDX-License-Identifier: MIT
# Debian's packages: installed ones, and single files from Debian 13.
# shellcheck shell=bash

# shellcheck source=scripts/lib/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

codename=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
llvm=19
[[ $codename != bookworm ]] || llvm=15

as_root() {
   if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Of apt's output: the first error, or else the last line.
first_error() {
   sed -n '/^E: /{s///p;q}; $p' <<<"$1"
}

# run_apt JOB COMMAND...
run_apt() {
   local output
   output=$("${@:2}" 2>&1 </dev/null) || die "cannot $1: $(first_error "$output")"
}

# missing_packages LIST...: each names a file of scripts/packages. There "CODENAME: " may
# keep a package to one release.
missing_packages() {
   local wanted
   mapfile -t wanted < <(sed "/^#/d; /^$/d; s/@LLVM@/$llvm/; s/^$codename: //; /: /d" \
      "${@/#/"$root/scripts/packages/"}")
   comm -23 <(printf '%s\n' "${wanted[@]}" | sort -u) <(
      dpkg-query -W -f '${db:Status-Status} ${Package}\n' "${wanted[@]}" 2>/dev/null |
         sed -n 's/^installed //p' | sort)
}

# install_packages LIST...
install_packages() {
   [[ -z $(missing_packages "$@") ]] || with_lock "$cache/apt.lock" install_missing "$@"
}

install_missing() {
   local missing output update_failure=
   mapfile -t missing < <(missing_packages "$@")
   ((${#missing[@]})) || return 0

   command -v apt-get >/dev/null || die "the scripts need Debian 12 or 13: there is no apt-get here"
   say "installing ${missing[*]}"
   as_root true 2>/dev/null || die "that needs sudo: have root install them with apt-get"

   # A source that we do not need may be broken, so carry on.
   output=$(as_root apt-get update --error-on=any 2>&1 </dev/null) || update_failure=$output

   # After an interruption: wait for the dpkg that outlives it, let dpkg finish
   # that installation, and have apt repair what dpkg cannot.
   output=$(as_root env DEBIAN_FRONTEND=noninteractive sh -c '
      apt-get check -o DPkg::Lock::Timeout=600 >/dev/null 2>&1
      dpkg --configure --pending
      apt-get install --yes --fix-broken --no-remove --no-install-recommends "$@"
      ' sh "${missing[@]}" 2>&1 </dev/null) && return
   [[ $output != *"Unable to locate"* ]] || output=${update_failure:-$output}
   die "cannot install them: $(first_error "$output")"
}

# Runs apt-get or apt-cache on Debian 13, from the system's own mirror, leaving
# the system's sources alone.
private_apt() {
   local tool=$1 dir=$cache/apt
   shift
   "$tool" -o Dir::Etc::SourceList="$dir/sources.list" -o Dir::Etc::SourceParts=/dev/null \
      -o Dir::State::Lists="$dir/lists" -o Dir::State::Status=/dev/null -o Dir::Cache="$dir/cache" \
      -o APT::Sandbox::User="$(id -un)" "$@"
}

system_mirror() {
   # shellcheck disable=SC2016  # apt's own variables
   apt-get indextargets --format '$(CODENAME) $(REPO_URI)' 'Origin: Debian' |
      awk -v codename="$codename" '$1 == codename && !found++ { print $2 }'
}

# update_private_apt JOB deb|deb-src INDEX [SUITE]
update_private_apt() {
   local dir=$cache/apt mirror
   [[ -n $(system_mirror) ]] || as_root apt-get update &>/dev/null </dev/null || true
   mirror=$(system_mirror)
   [[ -n $mirror ]] || die "cannot $1: apt reaches no mirror of Debian"

   mkdir -p "$dir/lists/partial" "$dir/cache/archives/partial"
   echo "$2 [target=$3 signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]" \
      "$mirror ${4:-trixie} main" >"$dir/sources.list"
   run_apt "$1" private_apt apt-get update --error-on=any
}

unpack_meson() {
   say "fetching Meson from Debian 13"
   update_private_apt "fetch Meson" deb Packages
   empty_dir "$cache/meson"
   cd "$cache/meson" || exit
   run_apt "fetch Meson" private_apt apt-get download meson
   quietly dpkg -x meson_*.deb .

   # The program looks for its modules beside itself.
   ln -s ../lib/python3/dist-packages/mesonbuild usr/bin
}

# Mesa needs a later Meson than Debian 12's.
need_meson() {
   if [[ $codename == bookworm ]]; then
      once "$cache/meson" with_lock "$cache/apt.lock" unpack_meson
      [[ $PATH == "$cache/meson/usr/bin":* ]] || PATH=$cache/meson/usr/bin:$PATH
   else
      install_packages meson
   fi
}

unpack_glslang() {
   say "fetching glslang from Debian 13"
   update_private_apt "fetch glslang" deb Packages
   empty_dir "$cache/glslang"
   cd "$cache/glslang" || exit
   run_apt "fetch glslang" private_apt apt-get download glslang-tools libc6 libstdc++6 libgcc-s1

   local package
   for package in *.deb; do
      quietly dpkg -x "$package" .
   done
   mkdir bin
   install "$root/scripts/lib/unpacked_glslang" bin/glslangValidator
}

# Current Mesa needs a later glslang than Debian 12's.
need_glslang() {
   [[ $codename == bookworm ]] || return 0
   once "$cache/glslang" with_lock "$cache/apt.lock" unpack_glslang
   PATH=$cache/glslang/bin:$PATH
}
