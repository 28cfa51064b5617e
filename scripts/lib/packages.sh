# SPDX-License-Identifier: MIT
# Debian's packages: installed ones, and single files from other suites.
# shellcheck shell=bash

# shellcheck source=scripts/lib/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

codename=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
if [[ $codename == bookworm ]]; then
   llvm=15
   mesa_suite=bookworm-backports
else
   llvm=19
   mesa_suite=trixie
fi

as_root() {
   if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# install_packages LIST...: each names a file of scripts/packages.
install_packages() {
   local list wanted=() missing
   for list; do
      mapfile -t -O "${#wanted[@]}" wanted < <(
         sed "/^#/d; /^$/d; s/@LLVM@/$llvm/" "$root/scripts/packages/$list")
   done
   mapfile -t missing < <(printf '%s\n' "${wanted[@]}" | grep -vxFf <(
      dpkg-query -W -f '${db:Status-Status} ${Package}\n' "${wanted[@]}" 2>/dev/null |
         sed -n 's/^installed //p'))
   ((${#missing[@]})) || return 0

   say "installing ${missing[*]}"
   with_lock "$cache/apt.lock" apt_install "${missing[@]}"
}

apt_install() {
   quietly as_root apt-get update
   quietly as_root env DEBIAN_FRONTEND=noninteractive \
      apt-get install -y --no-install-recommends "$@"
}

# Runs apt-get or apt-cache on the suite that has our Mesa, from the system's
# own mirror, leaving the system's sources alone.
private_apt() {
   local tool=$1 dir=$cache/apt
   shift
   "$tool" -o Dir::Etc::SourceList="$dir/sources.list" -o Dir::Etc::SourceParts=/dev/null \
      -o Dir::State::Lists="$dir/lists" -o Dir::Cache="$dir/cache" \
      -o APT::Sandbox::User="$(id -un)" "$@"
}

system_mirror() {
   # shellcheck disable=SC2016  # apt's own variables
   apt-get indextargets --format '$(CODENAME) $(REPO_URI)' 'Origin: Debian' |
      awk -v codename="$codename" '$1 == codename && !found++ { print $2 }'
}

update_private_apt() {
   local dir=$cache/apt mirror type
   [[ -n $(system_mirror) ]] || quietly as_root apt-get update
   mirror=$(system_mirror)
   [[ -n $mirror ]] || die "the system's apt sources name no Debian mirror"

   mkdir -p "$dir/lists/partial" "$dir/cache/archives/partial"
   for type in deb deb-src; do
      echo "$type [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]" \
         "$mirror $mesa_suite main"
   done >"$dir/sources.list"
   quietly private_apt apt-get update
}

unpack_meson() {
   say "fetching Meson from $mesa_suite"
   with_lock "$cache/apt.lock" update_private_apt
   cd "$cache/meson" || exit
   rm -f meson_*.deb
   quietly private_apt apt-get download meson
   dpkg -x meson_*.deb .
}

# Mesa needs a later Meson than Debian 12's.
meson() {
   once "$cache/meson" unpack_meson
   PYTHONPATH=$cache/meson/usr/lib/python3/dist-packages \
      "$python" "$cache/meson/usr/bin/meson" "$@"
}
