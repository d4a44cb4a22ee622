# shellcheck shell=bash
# Finds or installs VS Code, as code-server, and a browser for it. Needs scripts/lib/packages.sh.

code_server_version=4.114
editor_dir=${XDG_CACHE_HOME:-$HOME/.cache}/heatlens-dev/code-server-$code_server_version

require_code_server() {
  command -v code-server >/dev/null && return 0
  if [[ ! -f $editor_dir/complete ]]; then
    command -v micromamba >/dev/null || return 1
    echo "Installing with micromamba: code-server from conda-forge, into $editor_dir" >&2
    rm -rf "$editor_dir"
    micromamba create -q -y -p "$editor_dir" -c conda-forge "code-server=$code_server_version" >&2 ||
      return 1
    # Its launcher needs the Node.js that came with it, and nothing else here should get that one.
    mkdir "$editor_dir/launcher"
    printf '#!/usr/bin/env bash\nPATH=%q:"%s" exec code-server "$@"\n' "$editor_dir/bin" "\$PATH" \
      >"$editor_dir/launcher/code-server"
    chmod +x "$editor_dir/launcher/code-server"
    touch "$editor_dir/complete"
  fi
  PATH=$editor_dir/launcher:$PATH
}

require_chromium() {
  command -v chromium >/dev/null || require_packages chromium fonts-dejavu-core fonts-liberation
  command -v chromium >/dev/null
}
