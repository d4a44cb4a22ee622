# shellcheck shell=bash
# Installs the packages that a script needs and the machine lacks.

export HEATLENS_TOOLCHAINS=${HEATLENS_TOOLCHAINS:-${XDG_CACHE_HOME:-$HOME/.cache}/heatlens-dev}
# shellcheck disable=SC2034 # The scripts that source this use it.
llvm=$(<"$(dirname "${BASH_SOURCE[0]}")/../../LLVM_VERSION")

require_packages() {
  local package missing=() as_root=()
  if ! command -v apt-get >/dev/null; then
    echo "There is no apt here. Make sure that the equivalents of these are installed: $*" >&2
    return 0
  fi
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing with apt: ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# require_conda FOLDER PACKAGE...
require_conda() {
  local folder=$HEATLENS_TOOLCHAINS/$1
  shift
  [[ -f $folder/complete ]] && return 0
  if ! command -v micromamba >/dev/null; then
    echo "These are needed from conda-forge: $*. Install micromamba, which fetches them." >&2
    return 1
  fi
  echo "Installing with micromamba: $* from conda-forge, into $folder" >&2
  rm -rf "$folder"
  micromamba create -q -y -p "$folder" -c conda-forge "$@" >&2 && touch "$folder/complete"
}

# Debian 12's Node.js is too old, so the user has to bring one.
require_node() {
  local version
  version=$(node --version 2>/dev/null) || version=v0
  version=${version#v}
  if ((${version%%.*} < 20)); then
    echo "Node.js 20 or newer is needed, with npm." >&2
    return 1
  fi
}

# Installs a folder's npm packages unless they are newer than its lock file.
require_npm_packages() {
  [[ $1/node_modules/.package-lock.json -nt $1/package-lock.json ]] && return 0
  echo "Installing with npm: the packages in $1/package-lock.json" >&2
  npm ci --prefix "$1" --no-audit --no-fund >&2
}
