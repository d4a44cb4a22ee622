# shellcheck shell=bash
# Makes minimal Debian roots and runs commands in them. Needs root, debootstrap and util-linux.

# mirror_of LABEL FOLDER prints where this machine's apt gets that archive from.
mirror_of() {
  local configured
  # shellcheck disable=SC2016
  configured=$(apt-get indextargets --format '$(REPO_URI)' "Label: $1" | sed -n '1s,/$,,p')
  if [[ -n ${DEBIAN_MIRROR:-} || -z $configured ]]; then
    configured=${DEBIAN_MIRROR:-http://deb.debian.org}/$2
  fi
  echo "$configured"
}

# make_root SUITE ROOT
make_root() {
  local suite=$1 root=$2
  debootstrap --variant=minbase "$suite" "$root" "$(mirror_of Debian debian)" >"$root.log" ||
    { tail "$root.log" >&2 && return 1; }
  # Debian's installer adds the security suite, and Debian 12 has the newer LLVM there.
  echo "deb $(mirror_of Debian-Security debian-security) $suite-security main" \
    >>"$root/etc/apt/sources.list"
  # The root reaches the mirror as this machine does.
  cp /etc/hosts "$root/etc/hosts"
  apt-config dump Acquire::http::Proxy Acquire::Check-Date Acquire::Check-Valid-Until \
    >"$root/etc/apt/apt.conf.d/90host"
}

# inside ROOT FOLDER COMMAND... runs the command in the root, or on this machine if ROOT is empty.
inside() {
  local root=$1 folder=$2
  shift 2
  if [[ -z $root ]]; then
    env -C "$folder" "$@"
    return
  fi
  # The mounts and the processes end with the namespaces.
  # shellcheck disable=SC2016
  unshare --mount --pid --fork --kill-child sh -ec '
    mount -t proc proc "$0/proc"
    mount -t sysfs -o ro sysfs "$0/sys"
    mount -t devpts devpts "$0/dev/pts"
    chroot "$0" "$@"' "$root" \
    env -i -C "$folder" HOME=/root PATH=/usr/sbin:/usr/bin:/sbin:/bin "$@"
}

# install_inside ROOT PACKAGE... leaves out what they only recommend.
install_inside() {
  inside "$1" / apt-get update -qq
  inside "$1" / env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${@:2}" >"$1.log" 2>&1 ||
    { tail "$1.log" >&2 && return 1; }
}
