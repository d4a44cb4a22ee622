# shellcheck shell=bash disable=SC2154 # packages.sh sets $llvm.
# Installs tools in versions that Debian 12 lacks. Needs scripts/lib/packages.sh.

# It is unpacked and not installed, so that Debian 12's own perf stays.
require_backported_perf() {
  local folder=$HEATLENS_TOOLCHAINS/perf-6.12 mirror package
  [[ -x $folder/bin/perf ]] && return 0
  echo "Unpacking perf from bookworm-backports into $folder" >&2
  require_packages libtraceevent1 debian-archive-keyring
  rm -rf "$folder"
  mkdir -p "$folder"/{bin,apt/lists/partial,apt/archives/partial}
  # The mirror that this machine takes Debian from.
  mirror=$(apt-get download --print-uris libtraceevent1 | sed -E "s,^'(.*)/pool/.*,\1,")
  echo "deb $mirror bookworm-backports main" >"$folder/apt/sources.list"
  local apt=(apt-get -qq -o Dir::Etc::SourceList="$folder/apt/sources.list"
    -o Dir::Etc::SourceParts=- -o Dir::State::Lists="$folder/apt/lists"
    -o Dir::Cache="$folder/apt" -o APT::Sandbox::User="$(id -un)")
  "${apt[@]}" update >&2
  (cd "$folder/apt" && "${apt[@]}" download linux-perf >&2)
  for package in "$folder"/apt/*.deb; do
    dpkg-deb --extract "$package" "$folder"
  done
  rm -rf "$folder/apt"
  ln -s ../usr/bin/perf "$folder/bin/perf"
}

require_toolchains() {
  require_packages clang-14 "libomp-$llvm-dev" rustc-web dwz libdebuginfod1 libc6-dbg
  require_backported_perf
  require_conda gcc-16 gxx=16
}
